/* The comment behind a loop gives how often it is entered, or says that it cannot be timed. */
#include <stdio.h>

#define ADD(n) sum += (n)
#define TWICE(n)                                                                                   \
    sum += (n);                                                                                    \
    sum += (n)
#define EACH(i, n) for (int i = 0; i < (n); i++) // NOLINT: i is a name
#define PRAGMA(text) _Pragma(#text)

static int sum;

static int shapes(int n)
{
    for (int i = 0; i < n; i++) /* 2 */
        for (int j = 0; j < n; j++)
            sum++;
    if (n > 2)
        while (sum % 5) /* 1 */
            sum++;
    else
        do /* 1 */
            sum++;
        while (sum % 3);
    for (int i = 0; i < n; i++) /* 2 */
        ADD(i);
    for (int i = 0; i < n; i++) /* 2 */
        if (i == 1)
            break;
        else
            continue;
    for (;;) { /* 2 */
        if (n == 2)
            goto out;
        return 1;
    }
out:
    return 0;
}

static void entered_sideways(int n)
{
    if (n > 1)
        goto inside;
    while (n < 4) { /* untimed */
        n++;
    inside:
        sum++;
    }
    switch (n % 2) {
    case 0:
        do { /* untimed */
            sum++;
            __attribute__((fallthrough));
        case 1:
            sum++;
        } while (--n > 0);
    }
    switch (n) {
    case 0:
        for (int i = 0; i < 2; i++) /* 1 */
            switch (i) {
            case 0:
                sum++;
            }
    }
    EACH(i, 3) /* untimed */
    {
        sum += i;
    }
}

static void parallel(void)
{
    int total = 0;
#pragma omp parallel for reduction(+ : total) collapse(2) default(none)
    for (int i = 0; i < 4; i++) /* 1 */
        for (int j = 0; j < 4; j++)
            total += i * j;
#ifdef _OPENMP
#pragma omp parallel num_threads(2) reduction(+ : total) default(none)
#endif
    {
#ifdef _OPENMP
#pragma omp for
#endif
        for (int i = 0; i < 8; i++) /* 2 */
            total += i;
#pragma omp single
        for (int i = 0; i < 8; i++) /* 1 */
            total += i;
    }
    PRAGMA(omp parallel for reduction(+ : total))
    for (int i = 0; i < 8; i++) /* 1 */
        total += i;
    _Pragma("omp simd reduction(+ : total)") for (int i = 0; i < 8; i++) /* 1 */
        total += i;
#pragma GCC unroll 2
    for (int i = 0; i < 8; i++) /* 1 */
        total += i;
    sum += total;
}

int main(void)
{
    sum += shapes(2);
    sum += shapes(3);
    entered_sideways(2);
    parallel();
    TWICE(2);
    printf("%d\n", sum);
    return 0;
}
