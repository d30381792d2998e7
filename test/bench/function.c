/* Built twice, with and without -pg. */
#ifndef NAME
#define NAME traced_function
#endif

void NAME(void)
{
    __asm__ volatile("");
}
