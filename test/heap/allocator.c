/* An allocator whose functions call each other and dlsym, as some do. It says that it was used. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void __libc_free(void *block);

void *malloc(size_t size)
{
    if (size == 1001)
        (void)!write(STDOUT_FILENO, "own malloc\n", 11);
    return __libc_malloc(size);
}

void free(void *ptr)
{
    __libc_free(ptr);
}

void *calloc(size_t nmemb, size_t size)
{
    void *(*volatile allocate)(size_t) = malloc;
    size_t total;
    void *block = __builtin_mul_overflow(nmemb, size, &total) ? NULL : allocate(total);
    return block ? memset(block, 0, total) : NULL;
}

void *realloc(void *ptr, size_t size)
{
    void *block = size ? malloc(size) : NULL;
    size_t old_size = ptr ? malloc_usable_size(ptr) : 0;
    if (block && ptr)
        memcpy(block, ptr, old_size < size ? old_size : size);
    if (block || !size)
        free(ptr);
    return block;
}

/* Before glibc 2.34 dlsym allocated on its first call. This one does so again. */
#if defined(__x86_64__) && !defined(WITHOUT_DLSYM)
__attribute__((used)) static void *allocate_and_find_dlsym(void)
{
    static void *volatile state;
    void *(*volatile allocate)(size_t, size_t) = calloc;
    if (!state)
        state = allocate(1, 32);
    return dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
}

/* A jump, since the real one looks at who called it. */
__asm__(".text\n.globl dlsym\n.type dlsym, @function\ndlsym:\npush %rdi\npush %rsi\npush %rsi\n"
        "call allocate_and_find_dlsym\npop %rsi\npop %rsi\npop %rdi\njmp *%rax");
#endif
