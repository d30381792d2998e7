/* Computes with the processor's alignment check on, as a JVM does for a moment when it starts. */
#include <stdio.h>
#include <x86intrin.h>

#define ALIGNMENT_CHECK 0x40000ULL

int main(void)
{
    __writeeflags(__readeflags() | ALIGNMENT_CHECK);
    for (volatile long left = 200000000; left > 0; left--)
        continue;
    unsigned long long flags = __readeflags();
    __writeeflags(flags & ~ALIGNMENT_CHECK);
    return puts(flags & ALIGNMENT_CHECK ? "kept" : "lost") < 0;
}
