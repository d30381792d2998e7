/* Compiled as C and as C++, to see that the header draws no warning. */
#include <prof.h>

long long use_everything(const char *name, int number)
{
    prof_path path = PROF_CAPTURE();
    PROF_FUNCTION();
    PROF_SCOPE(name);
    PROF_SCOPE("another");
    PROF_START("timer");
    PROF_STOP("timer");
    PROF_START_WITH(name, "key", number);
    PROF_STOP_WITH(name, "key", number);
    PROF_PHASE_START(name, PROF_NO_STEP);
    PROF_PHASE_STOP(name, PROF_NO_STEP);
    PROF_GROUP(name, "group");
    PROF_GROUP_OFF("group");
    PROF_GROUP_ON("group");
    PROF_COUNT(name, number);
    PROF_EVENT(name, number);
    PROF_EVENT_HERE(name, 1.5);
    PROF_METADATA("key", name);
    PROF_RUN_UNDER(path);
    PROF_PAUSE();
    PROF_RESUME();
    PROF_DUMP();
    PROF_TRACE_OFF();
    PROF_TRACE_ON();
    PROF_MARK(name);
    return PROF_QUERY(name).calls;
}
