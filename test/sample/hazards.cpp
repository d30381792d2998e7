// Spends its time where a careless signal handler would deadlock, on three threads at once.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "prof.h"
#include "test/support/program.h"

static const char *library;

extern "C" __attribute__((noinline)) void allocates(int round)
{
    std::vector<std::string> texts;
    for (int i = 0; i < 300; i++)
        texts.emplace_back(i % 100 ? i : 50000 + round, 'x');
}

__attribute__((noinline)) static void fail(int depth)
{
    std::string cleaned_up(100, 'x');
    if (depth == 0)
        throw std::runtime_error(cleaned_up);
    fail(depth - 1);
}

extern "C" __attribute__((noinline)) void throws(int)
{
    void *frames[16];
    for (int i = 0; i < 5; i++) {
        try {
            fail(5);
        } catch (const std::exception &) {
            CHECK(backtrace(frames, 16) > 0);
        }
    }
}

extern "C" __attribute__((noinline)) void loads(int)
{
    void *loaded = dlopen(library, RTLD_NOW);
    CHECK(loaded && dlsym(loaded, "enter") && dlclose(loaded) == 0);
    dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
}

extern "C" __attribute__((noinline)) void starts(int round)
{
    std::string name = "timer " + std::to_string(round);
    PROF_START(name.c_str());
    if (round % 16 == 0)
        std::thread(allocates, round).join();
    if (round % 64 == 0) {
        pid_t child = fork();
        int status;
        if (child == 0)
            _exit(0);
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    PROF_STOP(name.c_str());
}

static void work(double seconds)
{
    for (int round = 0; seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds; round++)
        for (auto hazard : {allocates, throws, loads, starts})
            hazard(round);
}

int main(int count, char **words)
{
    CHECK(count == 3);
    library = words[1];
    std::thread first(work, atof(words[2])), second(work, atof(words[2]));
    work(atof(words[2]));
    first.join();
    second.join();
}
