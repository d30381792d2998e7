#include "lib/base/clock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>

/* The kernel has checked that the cores agree. Hypervisors often hide the CPUID bit. */
static bool kernel_trusts_tsc(void)
{
    char name[8] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool trusted = read(file, name, sizeof name - 1) > 0 && strcmp(name, "tsc\n") == 0;
    close(file);
    return trusted;
}

bool cycle_counter_is_steady(void)
{
    const unsigned power_management_leaf = 0x80000007, invariant_tsc = 1U << 8;
    unsigned eax, ebx, ecx, edx;
    return kernel_trusts_tsc() ||
           (__get_cpuid(power_management_leaf, &eax, &ebx, &ecx, &edx) && (edx & invariant_tsc));
}
#else
bool cycle_counter_is_steady(void)
{
    return cycle_counter() != 0;
}
#endif

uint64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return nanoseconds_in(now);
}

struct clock_reading clock_read_both(void)
{
    /* Of a few tries, the tightest was not interrupted. */
    struct clock_reading best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 5; attempt++) {
        uint64_t before = cycle_counter();
        uint64_t nanoseconds = clock_nanoseconds(CLOCK_MONOTONIC);
        uint64_t gap = cycle_counter() - before;
        if (gap <= tightest) {
            tightest = gap;
            best = (struct clock_reading){before + gap / 2, nanoseconds};
        }
    }
    return best;
}

void sleep_milliseconds(unsigned milliseconds)
{
    struct timespec duration = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    nanosleep(&duration, NULL);
}
