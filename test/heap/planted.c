/* Allocations of stated sizes. The first argument names a case. */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <prof.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "test/support/program.h"

#define MIB ((size_t)1 << 20)
#define FUNCTION __attribute__((noinline)) static
#define NOT_A_TAIL_CALL() __asm__ volatile("")

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2, nothing;
static char **arguments;

FUNCTION void every_form(void)
{
    void *volatile blocks[9];
    void *aligned;
    blocks[0] = malloc(1001);                        /* malloc */
    blocks[1] = calloc(3, 334);                      /* calloc */
    blocks[2] = realloc(kept, 1003);                 /* realloc of nothing */
    blocks[3] = reallocarray(NULL, 4, 251);          /* reallocarray */
    CHECK(posix_memalign(&aligned, 256, 1005) == 0); /* posix_memalign */
    blocks[4] = aligned_alloc(64, 1024);             /* aligned_alloc */
    blocks[5] = memalign(128, 1007);                 /* memalign */
    blocks[6] = valloc(1008);                        /* valloc */
    blocks[7] = malloc(nothing);                     /* no bytes */
    blocks[8] = strdup(arguments[1]);                /* strdup */
    CHECK((uintptr_t)aligned % 256 == 0 && (uintptr_t)blocks[6] % 4096 == 0);
    free(aligned);
    for (size_t i = 0; i < 9; i++)
        free(blocks[i]);
}

static void forms(void)
{
    every_form();
    errno = 0;
    CHECK(!malloc(too_much) && errno == ENOMEM && !calloc(too_much, 4));
    CHECK(!reallocarray(NULL, too_much, 4) && posix_memalign(&(void *){0}, 3, 8) == EINVAL);
    errno = EDOM;
    free(kept = malloc(5));
    CHECK(errno == EDOM);
    puts("this gives the standard output a buffer");
}

FUNCTION void resize_from(size_t size)
{
    char *block = malloc(size); /* first size */
    CHECK(block);
    block[0] = 7;
    CHECK(!(kept = realloc(block, too_much)));
    block = realloc(block, 3 * size); /* grown */
    CHECK(block && block[0] == 7);
    kept = realloc(block, nothing);
    free(kept);
}

static void resizes(void)
{
    resize_from(100);
    resize_from(10 * MIB);
}

FUNCTION void *early_block(void)
{
    return malloc(30 * MIB); /* a tail call */
}

FUNCTION void spike(void)
{
    void *volatile block = malloc(50 * MIB); /* the spike */
    free(block);
}

FUNCTION void churn(void)
{
    for (int i = 0; i < 700000; i++) {
        void *volatile block = malloc(24); /* churn */
        free(block);
    }
}

FUNCTION void leak(void)
{
    for (int i = 0; i < 3; i++)
        kept = malloc(1111); /* the leak */
}

static void phases(void)
{
    char *early = kept = early_block();
    CHECK(early);
    memset(early, 1, 30 * MIB);
    pause_for(0.3);
    PROF_START("solve");
    spike();
    PROF_STOP("solve");
    churn();
    free(early);
    leak();
    pause_for(0.05);
}

/* More than the profiler's table of small blocks holds. */
static void multitude(void)
{
    static void *volatile blocks[900000];
    for (size_t i = 0; i < 900000; i++)
        blocks[i] = malloc(1 + i % 40);
    for (size_t i = 0; i < 900000; i++)
        free(blocks[i * 7 % 900000]);
}

#define CROWD ((size_t)400000)

FUNCTION void *gather(void *blocks)
{
    for (size_t i = 0; i < CROWD; i++)
        ((void **)blocks)[i] = malloc(1 + i % 10);
    return NULL;
}

/* The table of blocks grows while both threads fill it. Their blocks are freed out of order. */
static void crowd(void)
{
    static void *blocks[2 * CROWD];
    pthread_t other;
    CHECK(pthread_create(&other, NULL, gather, blocks + CROWD) == 0);
    gather(blocks);
    pthread_join(other, NULL);
    for (size_t i = 0; i < 2 * CROWD; i++) {
        void *block = blocks[i * 7919 % (2 * CROWD)];
        free(i % 1000 ? block : realloc(block, 1));
    }
}

static void *_Atomic mailbox;

FUNCTION void *produce(void *size)
{
    for (int i = 0; i < 3000; i++) {
        while (mailbox)
            sched_yield();
        mailbox = malloc((size_t)size);
    }
    return NULL;
}

/* Only one block exists at a time, so any slip in the order doubles the peak. */
static void handover(void)
{
    for (size_t size = 100000; size <= MIB * 10; size *= 10) {
        pthread_t producer;
        CHECK(pthread_create(&producer, NULL, produce, (void *)size) == 0);
        for (int i = 0; i < 3000; i++) {
            while (!mailbox)
                sched_yield();
            free(mailbox);
            mailbox = NULL;
        }
        pthread_join(producer, NULL);
    }
}

FUNCTION void *trade(void *seed)
{
    static void *_Atomic market[64];
    uint64_t state = (uintptr_t)seed, rounds = seed ? 40000 : 0;
    for (uint64_t i = 0; i < rounds; i++) {
        state = state * 6364136223846793005U + 1;
        void *block = __atomic_exchange_n((void **)&market[state >> 58], NULL, __ATOMIC_SEQ_CST);
        block = realloc(block, i % 2 ? 100 : 200000);
        free(__atomic_exchange_n((void **)&market[state >> 40 & 63], block, __ATOMIC_SEQ_CST));
    }
    for (size_t i = 0; !seed && i < 64; i++)
        free(market[i]);
    return NULL;
}

FUNCTION void *brief(void *unused)
{
    kept = malloc(10);
    return unused;
}

static void threads(void)
{
    pthread_t all[4];
    for (uintptr_t i = 0; i < 4; i++)
        CHECK(pthread_create(&all[i], NULL, trade, (void *)(i + 1)) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
    trade(NULL);
    for (int i = 0; i < 1500; i++)
        CHECK(pthread_create(all, NULL, brief, NULL) == 0 && pthread_join(all[0], NULL) == 0);
}

FUNCTION void mappings(void)
{
    int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
    char *first = mmap(NULL, 64 * MIB, access, flags, -1, 0); /* mapped */
    CHECK(first != MAP_FAILED && munmap(first + 16 * MIB, 32 * MIB) == 0);
    char *moved = mremap(first, 16 * MIB, 80 * MIB, MREMAP_MAYMOVE);
    CHECK(moved != MAP_FAILED && munmap(moved, 80 * MIB) == 0);
    free(kept = malloc(200 * MIB));

    /* A library that patches what dlsym finds must get the C library's. */
    Dl_info found;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "munmap"), &found) && strstr(found.dli_fname, "libc.so"));
}

FUNCTION void innermost(size_t size)
{
    kept = malloc(size);
    NOT_A_TAIL_CALL();
}

FUNCTION void with_alloca(size_t size)
{
    kept = alloca(size);
    innermost(1);
    NOT_A_TAIL_CALL();
}

FUNCTION void realigned(size_t size)
{
    _Alignas(256) char aligned[256];
    kept = aligned;
    kept = alloca(size);
    innermost(20);
    NOT_A_TAIL_CALL();
}

static void handler(int number)
{
    (void)number;
    innermost(300); /* NOLINT: the signal is raised at a safe moment */
    NOT_A_TAIL_CALL();
}

FUNCTION void interrupted(void)
{
    static char other_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    NOT_A_TAIL_CALL();
}

static void coroutine(void)
{
    innermost(4000);
    NOT_A_TAIL_CALL();
}

/* Its unwind table puts the caller far beyond any stack. */
void misleading(void (*callee)(size_t));
#ifdef __x86_64__
__asm__(".text\n.type misleading, @function\nmisleading:\n.cfi_startproc\npush %rbp\n"
        "mov $0x1000, %rbp\n.cfi_def_cfa %rbp, 16\nmov %rdi, %rax\nmov $50000, %edi\ncall *%rax\n"
        "pop %rbp\nret\n.cfi_endproc\n.size misleading, .-misleading");
#else
void misleading(void (*callee)(size_t))
{
    callee(50000);
}
#endif

FUNCTION void odd_frames(void)
{
    for (size_t size = 16; size < MIB; size = 3 * size + nothing) {
        with_alloca(size);
        realigned(size);
    }
    interrupted();
    static ucontext_t inside, outside;
    static char stack[1 << 16];
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    swapcontext(&outside, &inside);
    misleading(innermost);
    NOT_A_TAIL_CALL();
}

static void allocate_at_random(void)
{
    for (size_t i = 0; i < 900000; i++)
        free(kept = malloc(1 + i * i % 5003));
}

/* Writing a block and locating a module must not need much of the program's stack. */
static void small_stack(void)
{
    const size_t page = 4096, size = page;
    char *stack = mmap(NULL, 16 * page + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stack != MAP_FAILED && mprotect(stack + 16 * page, size, PROT_READ | PROT_WRITE) == 0);
    static ucontext_t inside, outside;
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack + 16 * page, .ss_size = size};
    inside.uc_link = &outside;
    makecontext(&inside, allocate_at_random, 0);
    swapcontext(&outside, &inside);
}

static void plugins(void)
{
    for (char **path = arguments + 2; *path; path++) {
        CHECK(!dlopen("no such library", RTLD_NOW) && dlerror());
        void *plugin = dlopen(*path, RTLD_NOW);
        CHECK(plugin);
        ((void (*)(void))dlsym(plugin, "enter"))();
        dlclose(plugin);
    }
}

static void allocate_in_child(void)
{
    for (int i = 0; i < 600000; i++)
        kept = malloc(7);
}

static void children(void)
{
    innermost(1000);
    pthread_atfork(NULL, NULL, allocate_in_child);
    if (fork() == 0)
        exit(0);
    int status;
    CHECK(wait(&status) > 0 && status == 0 && system("ls / >/dev/null") == 0);
    innermost(2000);
}

static void lose(void)
{
    leak();
    kept = NULL;
}

static pthread_barrier_t turns;

static int wait_for_main_thread(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    pthread_barrier_wait(&turns);
    pthread_barrier_wait(&turns);
    return 1;
}

static void *list_modules(void *unused)
{
    dl_iterate_phdr(wait_for_main_thread, NULL);
    return unused;
}

/* As when Python lists its libraries, and needs the interpreter's lock for each. */
static void locked_loader(void)
{
    pthread_t lister;
    alarm(20);
    innermost(1000);
    pthread_barrier_init(&turns, NULL, 2);
    CHECK(pthread_create(&lister, NULL, list_modules, NULL) == 0);
    pthread_barrier_wait(&turns);
    innermost(2000);
    pthread_barrier_wait(&turns);
    pthread_join(lister, NULL);
}

static void killed(void)
{
    churn();
    for (int i = 0; i < 5; i++)
        innermost(MIB);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(forms),    CASE(resizes),  CASE(phases),   CASE(multitude),  CASE(crowd),
        CASE(handover), CASE(threads),  CASE(mappings), CASE(odd_frames), CASE(small_stack),
        CASE(plugins),  CASE(children), CASE(killed),   CASE(lose),       CASE(locked_loader)};
    CHECK(argc > 1);
    arguments = argv;
    RUN_CASE(cases, argv[1]);
    return 0;
}
