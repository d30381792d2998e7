/* profmpi's instrumentation. Link with -lprofmpi, or with -lprof in a program without MPI.
 *
 *     PROF_START(name), PROF_STOP(name)   a timer
 *     PROF_SCOPE(name)                    a timer that ends with its block
 *     PROF_FUNCTION()                     a scope named after its function
 *     PROF_METHOD()                       in C++, after its object's run-time type
 *     PROF_START_WITH(name, key, value)   a timer split by an integer; PROF_STOP_WITH
 *     PROF_PHASE_START(name, step)        a profile for each step; PROF_PHASE_STOP
 *     PROF_GROUP(pattern, groups)         puts the timers that match in groups, as in "solver|io"
 *     PROF_GROUP_ON(group)                and PROF_GROUP_OFF
 *     PROF_COUNT(name, amount)            a counter of the program's own
 *     PROF_CAPTURE()                      a prof_path: where this thread is now
 *     PROF_RUN_UNDER(path)                moves this thread there, and returns where it was
 *     PROF_EVENT(name, value)             statistics of a value
 *     PROF_EVENT_HERE(name, value)        the same, for each call path
 *     PROF_METADATA(key, text)            describes the run
 *     PROF_PAUSE(), PROF_RESUME()         for the whole process
 *     PROF_DUMP()                         writes the profile so far
 *     PROF_QUERY(name)                    a struct prof_totals for this thread's timer
 *
 * A name is any C string. Nothing needs setting up, and all of it works on any thread at any time.
 * With -DPROF_DISABLE the macros compile to nothing and no library is needed. */
#ifndef PROF_H
#define PROF_H

/* For a phase that is a stage rather than one of several steps. */
#define PROF_NO_STEP (-1)

/* Valid on any thread until the process ends. */
typedef const void *prof_path;

struct prof_totals {
    long long calls;
    double inclusive_s;
    double exclusive_s;
};

#ifdef PROF_DISABLE

/* This keeps a variable "used" without evaluating it. */
#define PROF_IGNORE_(argument) (0 ? (void)(argument) : (void)0)

#define PROF_START(name) PROF_IGNORE_(name)
#define PROF_STOP(name) PROF_IGNORE_(name)
#define PROF_SCOPE(name) PROF_IGNORE_(name)
#define PROF_FUNCTION() ((void)0)
#define PROF_METHOD() ((void)0)
#define PROF_EVENT(name, value) (0 ? ((void)(name), (void)(value)) : (void)0)
#define PROF_EVENT_HERE(name, value) PROF_EVENT(name, value)
#define PROF_METADATA(key, text) PROF_EVENT(key, text)
#define PROF_START_WITH(name, key, value) (0 ? ((void)(name), (void)(key), (void)(value)) : (void)0)
#define PROF_STOP_WITH(name, key, value) PROF_START_WITH(name, key, value)
#define PROF_PHASE_START(name, step) PROF_EVENT(name, step)
#define PROF_PHASE_STOP(name, step) PROF_EVENT(name, step)
#define PROF_GROUP(pattern, groups) PROF_EVENT(pattern, groups)
#define PROF_GROUP_ON(group) PROF_IGNORE_(group)
#define PROF_GROUP_OFF(group) PROF_IGNORE_(group)
#define PROF_COUNT(name, amount) PROF_EVENT(name, amount)
#define PROF_CAPTURE() prof_same_path_("")
#define PROF_RUN_UNDER(path) prof_same_path_(path)
#define PROF_PAUSE() ((void)0)
#define PROF_RESUME() ((void)0)
#define PROF_DUMP() ((void)0)
#define PROF_TRACE_ON() ((void)0)
#define PROF_TRACE_OFF() ((void)0)
#define PROF_MARK(text) PROF_IGNORE_(text)
#define PROF_QUERY(name) prof_no_totals_(0 ? (name) : "")

static inline prof_path prof_same_path_(prof_path path)
{
    return path;
}

static inline struct prof_totals prof_no_totals_(const char *name)
{
    struct prof_totals none = {0, 0, 0};
    (void)name;
    return none;
}

#else

#define PROF_START(name) prof_start((name), PROF_PLACE_(__LINE__))
#define PROF_STOP(name) prof_stop((name), PROF_PLACE_(__LINE__))
#define PROF_EVENT(name, value) prof_event((name), (value))
#define PROF_EVENT_HERE(name, value) prof_event_here((name), (value))
#define PROF_METADATA(key, text) prof_metadata((key), (text))
#define PROF_START_WITH(name, key, value)                                                          \
    prof_start_with((name), (key), (value), PROF_PLACE_(__LINE__))
#define PROF_STOP_WITH(name, key, value)                                                           \
    prof_stop_with((name), (key), (value), PROF_PLACE_(__LINE__))
#define PROF_PHASE_START(name, step) prof_phase_start((name), (step))
#define PROF_PHASE_STOP(name, step) prof_phase_stop((name), (step), PROF_PLACE_(__LINE__))
#define PROF_GROUP(pattern, groups) prof_group((pattern), (groups))
#define PROF_GROUP_ON(group) prof_group_switch((group), 1)
#define PROF_GROUP_OFF(group) prof_group_switch((group), 0)
#define PROF_COUNT(name, amount) prof_count((name), (amount))
#define PROF_CAPTURE() prof_capture()
#define PROF_RUN_UNDER(path) prof_run_under(path)
#define PROF_PAUSE() prof_pause()
#define PROF_RESUME() prof_resume()
#define PROF_DUMP() prof_dump()
#define PROF_TRACE_ON() prof_trace_switch(1)
#define PROF_TRACE_OFF() prof_trace_switch(0)
#define PROF_MARK(text) prof_mark(text)
#define PROF_QUERY(name) prof_query(name)

#define PROF_PLACE_(line) __FILE__ ":" PROF_QUOTE_(line)
#define PROF_QUOTE_(text) #text
#define PROF_UNIQUE_(stem, number) PROF_JOIN_(stem, number)
#define PROF_JOIN_(stem, number) stem##number

/* Calling through the GOT saves a jump. */
#if defined(__has_attribute)
#if __has_attribute(__noplt__)
#define PROF_HOT_ __attribute__((__noplt__))
#endif
#endif
#ifndef PROF_HOT_
#define PROF_HOT_
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* `place` says in warnings where the call stands, and may be NULL. */
PROF_HOT_ void prof_start(const char *name, const char *place);
PROF_HOT_ void prof_stop(const char *name, const char *place);

/* Returns what to give prof_stop(), which stays valid whatever becomes of `name`. */
PROF_HOT_ const char *prof_start_scope(const char *name, const char *place);
const char *prof_start_method(const char *mangled_type, const char *function, const char *place);

void prof_start_with(const char *name, const char *key, long long value, const char *place);
void prof_stop_with(const char *name, const char *key, long long value, const char *place);
void prof_phase_start(const char *name, long long step);
void prof_phase_stop(const char *name, long long step, const char *place);
void prof_group(const char *pattern, const char *groups);
void prof_group_switch(const char *group, int on);
void prof_count(const char *name, long long amount);
prof_path prof_capture(void);
prof_path prof_run_under(prof_path path);
void prof_event(const char *name, double value);
void prof_event_here(const char *name, double value);
void prof_metadata(const char *key, const char *text);
void prof_pause(void);
void prof_resume(void);
void prof_dump(void);
void prof_trace_switch(int on);
void prof_mark(const char *text);
struct prof_totals prof_query(const char *name);

#ifndef __cplusplus

struct prof_scope_ {
    const char *name;
    const char *place;
};

/* Only in the caller's own code does the pair cost no more than a start and a stop. */
static inline __attribute__((__always_inline__)) void
prof_end_scope_(const struct prof_scope_ *scope)
{
    prof_stop(scope->name, scope->place);
}

#define PROF_SCOPE(name)                                                                           \
    __attribute__((__cleanup__(prof_end_scope_), __unused__)) const struct prof_scope_             \
    PROF_UNIQUE_(prof_scope_, __COUNTER__) = {prof_start_scope((name), PROF_PLACE_(__LINE__)),     \
                                              PROF_PLACE_(__LINE__)}
#define PROF_FUNCTION() PROF_SCOPE(__func__)

#else
}

/* For programs that include us inside extern "C". */
extern "C++" {
#include <typeinfo>

namespace profmpi
{
class scope
{
  public:
    scope(const char *name, const char *place) noexcept
        : name_(prof_start_scope(name, place)), place_(place)
    {
    }
    scope(const std::type_info &type, const char *function, const char *place) noexcept
        : name_(prof_start_method(type.name(), function, place)), place_(place)
    {
    }
    ~scope()
    {
        prof_stop(name_, place_);
    }
    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

  private:
    const char *name_;
    const char *place_;
};
} // namespace profmpi
}

#define PROF_SCOPE(name)                                                                           \
    const ::profmpi::scope PROF_UNIQUE_(prof_scope_, __COUNTER__)((name), PROF_PLACE_(__LINE__))
#define PROF_FUNCTION() PROF_SCOPE(__PRETTY_FUNCTION__)
#define PROF_METHOD()                                                                              \
    const ::profmpi::scope PROF_UNIQUE_(prof_scope_, __COUNTER__)(typeid(*this), __func__,         \
                                                                  PROF_PLACE_(__LINE__))

#endif
#endif
#endif
