/* Calls the functions of prologues.S, and checks that they still do what they did. */
#include <complex.h>
#include <errno.h>
#include <stdint.h>

#include "counts.h"
#include "test/support/program.h"

#define ARITHMETIC_FLAGS 0x8d5
#define ADDERS                                                                                     \
    tiny, marked, relative, branches_at_once, jumps_at_once, calls_at_once, calls_through_slot,    \
        returns_into_start, loops_into_start, loops_to_start, table_into_start,                    \
        pointers_into_start, cold_into_start, crowded, unaligned, without_table, holds_data

typedef int adder(int value, void *helper);
adder ADDERS;
void call_with_registers(uint64_t *), call_with_ymm(void *), call_with_zmm(void *);

KEPT long double complex extended(long double real, long double imaginary)
{
    return real * 3 + imaginary * I;
}

KEPT long stacked(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + b + c + d + e + f + 10 * g + 100 * h;
}

static void check_registers(unsigned round)
{
    uint64_t before[256], after[256];
    for (uint64_t i = 0; i < 256; i++)
        before[i] = (round + i + 1) * UINT64_C(0x9e3779b97f4a7c15);
    before[9] = before[9] >> 32 & ARITHMETIC_FLAGS;
    memcpy(after, before, sizeof after);
    errno = EDOM;
    call_with_registers(after);
    after[9] &= ARITHMETIC_FLAGS;
    if (__builtin_cpu_supports("avx512f"))
        call_with_zmm(after);
    else if (__builtin_cpu_supports("avx"))
        call_with_ymm(after);
    CHECK(memcmp(before, after, sizeof after) == 0 && errno == EDOM);
}

int main(int argc, char **argv)
{
    adder *const adders[] = {ADDERS};
    for (int round = 0; round < (argc > 1 ? atoi(argv[1]) : 1); round++) {
        for (size_t i = 0; i < sizeof adders / sizeof *adders; i++)
            CHECK(adders[i](round % 5, (void *)tiny) == round % 5 + 1);
        check_registers((unsigned)round);
        CHECK(extended(round, 0.5L) == round * 3 + 0.5L * I);
        CHECK(stacked(round, 0, 0, 0, 0, 0, 2, 3) == round + 320);
    }
    return 0;
}
