/* C that is hard to rewrite. The comment behind a name gives its number of calls. */
#define _GNU_SOURCE 1
#include "local.h"
#include <setjmp.h>
#include <shapes.h>
#include <stdio.h>
#include <string.h>
#include <vendor.h>

#define COMPUTED "inc/computed.h"
#include COMPUTED

#if !__has_include("local.h") || __has_include("absent.h")
#error "looks beside the copy"
#endif

#define NAME alpha /* alpha: 1 */
#include "generic.h"
#define NAME beta /* beta: 2 */
#include "generic.h"

#define GETTER(name, value)                                                                        \
    static int name(void)                                                                          \
    {                                                                                              \
        return value;                                                                              \
    }
GETTER(one, 1) /* one: 3 */
GETTER(two, 2) /* two: 1 */

#define BLOCK                                                                                      \
    {                                                                                              \
        counter++;                                                                                 \
    }
static int counter;
static jmp_buf escape;

static void shares_a_block(void) BLOCK

    static int jumps(int n) /* jumps: 4 */
{
    if (n == 0)
        goto out;
    switch (n) {
    case 1:
        return 10;
    default:
        break;
    }
    n *= 2;
out:
    return n;
}

static int local_label(int n) /* local_label: 1 */
{
    __label__ done;
    if (n)
        goto done;
    n = 7;
done:
    return n;
}

static int threaded(int n) /* threaded: 2 */
{
    static void *const next[] = {&&even, &&odd};
    goto *next[n % 2];
even:
    return 0;
odd:
    return 1;
}

static int fibonacci(int n) /* fibonacci: 15 */
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void leaves(void) /* leaves: 1 */
{
    longjmp(escape, 1);
}

static void catches(void) /* catches: 1 */
{
    if (!setjmp(escape))
        leaves();
}

__attribute__((no_instrument_function)) static int unwanted(void);
static int unwanted(void)
{
    return 3;
}

inline int inlined(int n) /* inlined: 1 */
{
    return n + 1;
}
extern int inlined(int n);

int main(void) /* main: 1 */
{
    int sum = alpha() + beta() + beta() + one() + one() + one() + two();
    shares_a_block();
    BLOCK
    for (int i = 0; i < 4; i++)
        sum += jumps(i) + area(i) + from_vendor(i);
    sum += local_label(0) + threaded(0) + threaded(1) + fibonacci(5) + unwanted() + inlined(1);
    catches();
    printf("%d %d %d %s\n", sum, counter, computed(), strchrnul("ab", 'b'));
    printf("%s:%d %s %s %s\n", __FILE__, __LINE__, __BASE_FILE__, local_place(), shapes_place());
    return 0;
}
