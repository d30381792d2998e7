#include "pprof/convert/paraver_meanings.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "pprof/convert/paraver_types.h"

#define COUNTER_GRADIENT 7
#define TYPE_OF_STATES INT64_MIN

/* Extrae's types. The first row that has a type counts. */
static const struct known_types {
    int64_t first, last;
    enum type_role role;
    const char *group, *name;
} known_types[] = {
    {TYPE_MPI_POINT_TO_POINT, TYPE_MPI_FILE, ROLE_MPI, GROUP_MPI, "MPI"},
    {TYPE_FILE_BYTES, TYPE_FILE_BYTES, ROLE_DETAIL, NULL, NULL},
    {TYPE_ONE_SIDED_BYTES, TYPE_ONE_SIDED_TARGET, ROLE_DETAIL, NULL, NULL},
    {TYPE_COLLECTIVE_SENT, TYPE_COLLECTIVE_COMMUNICATOR, ROLE_DETAIL, NULL, NULL},
    {TYPE_USER_FUNCTION, TYPE_USER_FUNCTION, ROLE_NESTING, GROUP_USER, "User function"},
    {60000001, 60000001, ROLE_NESTING, GROUP_OPENMP, "omp parallel"},
    {60000002, 60000002, ROLE_NESTING, GROUP_OPENMP, "omp worksharing"},
    {60000005, 60000005, ROLE_NESTING, GROUP_OPENMP "|" GROUP_WAIT, "omp barrier"},
    {60000022, 60000022, ROLE_NESTING, GROUP_OPENMP "|" GROUP_WAIT, "omp taskwait"},
    {60000018, 60000018, ROLE_NESTING, GROUP_OPENMP, "Parallel function"},
    {60000023, 60000023, ROLE_NESTING, GROUP_OPENMP, "Task function"},
    {60000020, 60000020, ROLE_NESTING, GROUP_THREADS, "Thread function"},
    {61000000, 61000000, ROLE_NESTING, GROUP_THREADS, "pthread call"},
    {40000004, 40000004, ROLE_NESTING, GROUP_IO, "I/O call"},
    {63000000, 63000000, ROLE_NESTING, "CUDA", "CUDA call"},
    {TYPE_FIRST_COUNTER, 42999999, ROLE_COUNTER, NULL, NULL},
    {44000000, 44999999, ROLE_COUNTER, NULL, NULL},
    /* Samples, the tracer's bookkeeping, absolute counters, addresses, source lines and callers. */
    {30000000, 32999999, ROLE_IGNORED, NULL, NULL},
    {40000000, 43999999, ROLE_IGNORED, NULL, NULL},
    {50000061, 50000061, ROLE_IGNORED, NULL, NULL},
    {50001002, 50001003, ROLE_IGNORED, NULL, NULL},
    {60000000, 60000299, ROLE_IGNORED, NULL, NULL},
    {70000000, 70000100, ROLE_IGNORED, NULL, NULL},
    {80000000, 80000100, ROLE_IGNORED, NULL, NULL},
    {TYPE_FIRST_FIELD, TYPE_TEXT, ROLE_FIELD, NULL, NULL},
};

struct meanings meanings_of(const struct paraver_trace *trace)
{
    return (struct meanings){.trace = trace,
                             .types.value_size = sizeof(struct type_meaning),
                             .timers.value_size = sizeof(struct timer_meaning)};
}

void meanings_free(struct meanings *meanings)
{
    map_clear(&meanings->types);
    map_clear(&meanings->timers);
    pool_free(&meanings->pool);
}

static const struct known_types *known_type(int64_t type)
{
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (type >= known_types[i].first && type <= known_types[i].last)
            return &known_types[i];
    return NULL;
}

static bool says_end(const char *label)
{
    return label && (strncasecmp(label, "end", 3) == 0 || strncasecmp(label, "outside", 7) == 0);
}

static enum type_role role_by_labels(const struct paraver_labels *labels, int64_t type)
{
    const struct type_label *label = label_of_type(labels, type);
    if (label && label->gradient == COUNTER_GRADIENT && type > TYPE_FIRST_COUNTER)
        return strncmp(label->text, "Absolute ", 9) == 0 ? ROLE_IGNORED : ROLE_COUNTER;
    return says_end(label_of_value(labels, type, 0)) ? ROLE_PHASE : ROLE_VALUE;
}

/* From "PAPI_TOT_INS [Instr completed]", "(PAPI_TOT_INS) Instr..." or "Instr... (PAPI_TOT_INS)". */
static const char *name_of_counter(const char *label, struct pool *pool)
{
    const char *preset = strstr(label, "PAPI_");
    const char *start = preset ? preset : label + (*label == '(');
    size_t size = strcspn(start, " \t)]");
    bool is_described = preset || start > label || (start[size] && strchr("[(", start[size + 1]));
    return is_described && size ? pool_copy(pool, start, size) : label;
}

static struct type_meaning work_out_type(struct meanings *meanings, int64_t type)
{
    const struct paraver_trace *trace = meanings->trace;
    const struct known_types *known = known_type(type);
    const struct type_label *label = label_of_type(&trace->labels, type);
    struct type_meaning meaning = {
        .role = known ? known->role : role_by_labels(&trace->labels, type),
        .name = known ? known->name : NULL,
        .group = known && known->group ? known->group : GROUP_USER,
        .scale = label ? pow(10, (double)label->precision) : 1,
    };
    if (!meaning.name && label && *label->text)
        meaning.name = meaning.role == ROLE_COUNTER ? name_of_counter(label->text, &meanings->pool)
                                                    : label->text;
    if (!meaning.name)
        meaning.name = pool_printf(&meanings->pool, "type %" PRId64, type);
    /* Our own files say all but their timers twice: once for Paraver, and once in fields. */
    if (trace->builder->is_ours && type == TYPE_APPLICATION)
        meaning.role = ROLE_NESTING;
    else if (trace->builder->is_ours && meaning.role != ROLE_MPI && meaning.role != ROLE_NESTING &&
             meaning.role != ROLE_FIELD)
        meaning.role = ROLE_IGNORED;
    return meaning;
}

const struct type_meaning *meaning_of_type(struct meanings *meanings, int64_t type)
{
    uint32_t index = map_index(&meanings->types, &type, sizeof type);
    struct type_meaning *meaning = map_value(&meanings->types, index);
    if (!meaning->name) {
        *meaning = work_out_type(meanings, type);
        meaning->number = index;
    }
    return meaning;
}

/* Extrae shortens a long name, as in "__mpi_ro..mal_init [__mpi_routines_MOD_mpi_minimal_init]". */
static const char *in_full(const char *label, struct pool *pool)
{
    struct span rest = span_of(label), shortened = span_split(&rest, " [");
    bool is_shortened = span_find(shortened, "..") && span_take_suffix(&rest, "]");
    return is_shortened ? pool_copy(pool, rest.at, span_size(rest)) : label;
}

static const char *text_of_value(struct meanings *meanings, int64_t type, int64_t value)
{
    const struct paraver_trace *trace = meanings->trace;
    struct pool *pool = &meanings->pool;
    const struct type_meaning *meaning = meaning_of_type(meanings, type);
    const char *label = label_of_value(&trace->labels, type, value);
    if (label && trace->builder->is_ours)
        return label;
    if (meaning->role == ROLE_MPI) {
        const char *routine = label ? routine_in_c(label, pool) : routine_of_number(value, pool);
        if (routine)
            return routine;
    }
    if ((meaning->role == ROLE_NESTING && strncmp(meaning->name, "omp ", 4) == 0) ||
        (label && strcasecmp(label, "begin") == 0))
        return meaning->name;
    return label ? in_full(label, pool) : pool_printf(pool, "%s %" PRId64, meaning->name, value);
}

static struct timer_meaning *timer_for(struct meanings *meanings, int64_t type, int64_t value)
{
    int64_t key[] = {type, value};
    return map_get(&meanings->timers, key, sizeof key);
}

struct timer_meaning meaning_of_value(struct meanings *meanings, int64_t type, int64_t value)
{
    const struct paraver_trace *trace = meanings->trace;
    struct timer_meaning *timer = timer_for(meanings, type, value);
    if (type == TYPE_APPLICATION)
        return (struct timer_meaning){.name = trace->builder->root_name};
    if (!timer->is_known) {
        const char *text = text_of_value(meanings, type, value);
        const char *group =
            type == TYPE_USER_FUNCTION ? label_of_value(&trace->labels, TYPE_GROUP, value) : NULL;
        const struct type_meaning *meaning = meaning_of_type(meanings, type);
        *timer = (struct timer_meaning){
            trace_writer_name(trace->builder->writer, text, group ? group : meaning->group),
            routine_called(meaning->role == ROLE_MPI ? text : ""), true};
    }
    return *timer;
}

uint32_t name_of_state(struct meanings *meanings, int64_t state)
{
    struct timer_meaning *timer = timer_for(meanings, TYPE_OF_STATES, state);
    if (!timer->is_known) {
        const char *label = label_of_state(&meanings->trace->labels, state);
        timer->name =
            trace_writer_name(meanings->trace->builder->writer,
                              label ? label : pool_printf(&meanings->pool, "state %" PRId64, state),
                              GROUP_STATE "|" GROUP_WAIT);
        timer->is_known = true;
    }
    return timer->name;
}
