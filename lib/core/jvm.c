#include "lib/core/jvm.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/loaded_at.h"

/* Only the JDK's commands are linked with it. */
extern void java_launcher(void) __asm__("JLI_Launch") __attribute__((weak));

static _Atomic int main_thread;

void jvm_note_thread(void)
{
    int own = java_launcher && !main_thread ? (int)syscall(SYS_gettid) : 0;
    if (own && own != getpid())
        atomic_compare_exchange_strong(&main_thread, &(int){0}, own);
}

bool jvm_is_main_thread(int system_id)
{
    return system_id == main_thread;
}

bool jvm_is_idle_thread(int system_id)
{
    return java_launcher && system_id == getpid();
}

static int is_jvm_with(struct dl_phdr_info *module, size_t size, void *address)
{
    (void)size;
    return loaded_holds(module, (uintptr_t)address) &&
           strcmp(base_name(module->dlpi_name), "libjvm.so") == 0;
}

bool jvm_has_code_at(const void *address)
{
    return loaded_visit_at((uintptr_t)address, is_jvm_with, (void *)address) != 0;
}
