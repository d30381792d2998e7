#include "lib/base/signal_names.h"

#include <signal.h>

#include "lib/base/compiler.h"

#define ROW(signal, crash) [signal] = {#signal, crash}

static const struct {
    const char *name;
    bool is_crash;
} signals[] = {
    ROW(SIGHUP, false),  ROW(SIGINT, false),  ROW(SIGQUIT, false), ROW(SIGILL, true),
    ROW(SIGTRAP, true),  ROW(SIGABRT, true),  ROW(SIGBUS, true),   ROW(SIGFPE, true),
    ROW(SIGUSR1, false), ROW(SIGSEGV, true),  ROW(SIGUSR2, false), ROW(SIGPIPE, false),
    ROW(SIGALRM, false), ROW(SIGTERM, false), ROW(SIGXCPU, false), ROW(SIGXFSZ, false),
    ROW(SIGSYS, true),
};

bool signal_is_fatal(int64_t signal)
{
    return signal > 0 && (uint64_t)signal < LENGTH_OF(signals) && signals[signal].name;
}

const char *signal_name(int64_t signal)
{
    return signal_is_fatal(signal) ? signals[signal].name : "a signal";
}

bool signal_is_crash(int64_t signal)
{
    return signal_is_fatal(signal) && signals[signal].is_crash;
}
