// Exceptions that pass through timed functions, and are caught at each distance.
#include <pthread.h>

#include <stdexcept>

#include "counts.h"
#include "test/support/program.h"

static volatile int destroyed, sink;

struct Guard {
    KEPT ~Guard()
    {
        destroyed = destroyed + 1;
    }
};

KEPT void fail()
{
    if (destroyed >= 0)
        throw std::runtime_error("planned");
}

KEPT void passes_on()
{
    sink = 1;
    fail();
}

KEPT void guarded()
{
    Guard guard;
    passes_on();
}

KEPT void rethrows()
{
    try {
        guarded();
    } catch (const std::logic_error &) {
        abort();
    } catch (...) {
        throw;
    }
}

KEPT int catches(void (*callee)())
{
    try {
        callee();
    } catch (const std::runtime_error &error) {
        return strcmp(error.what(), "planned") == 0;
    }
    return 0;
}

KEPT void exits()
{
    Guard guard;
    pthread_exit(nullptr);
}

KEPT void *leaving_thread(void *)
{
    Guard guard;
    exits();
    abort();
}

int main(int argc, char **)
{
    for (int i = 0; i < 3; i++)
        CHECK(catches(fail) && catches(guarded) && catches(rethrows));
    CHECK(destroyed == 6);
    try {
        passes_on();
    } catch (...) {
        printf("%f\n", pause_for(0.05));
    }
    if (argc > 1)
        return 0;
    pthread_t thread;
    pthread_create(&thread, nullptr, leaving_thread, nullptr);
    pthread_join(thread, nullptr);
    CHECK(destroyed == 8);
}
