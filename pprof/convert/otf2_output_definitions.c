/* The global definitions of an export. Each kind is numbered from 0, in the order of writing. */
#include "pprof/convert/otf2_names.h"

#ifdef CAN_USE_OTF2

#include <stdlib.h>

#include "pprof/convert/otf2_output.h"
#include "pprof/convert/routines.h"

#define THE_MACHINE 0
#define THE_IO_PARADIGM 0

struct writing {
    struct otf2_output *output;
    OTF2_GlobalDefWriter *writer;
    struct pool pool;
    size_t strings; /* written so far */
    OTF2_GroupRef groups;
    LIST(uint64_t) members;
};

#define DEFINE(record, ...)                                                                        \
    otf2_check(writing->output, OTF2_GlobalDefWriter_Write##record(writing->writer, __VA_ARGS__))

static OTF2_StringRef string(struct writing *writing, const char *text)
{
    OTF2_StringRef reference = otf2_string(writing->output, text);
    for (; writing->strings < writing->output->strings.count; writing->strings++)
        DEFINE(String, (OTF2_StringRef)writing->strings,
               map_key(&writing->output->strings, writing->strings));
    return reference;
}

/* Of the members that were listed since the last. */
static OTF2_GroupRef define_group(struct writing *writing, const char *name, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm)
{
    DEFINE(Group, writing->groups, string(writing, name), type, paradigm,
           type == OTF2_GROUP_TYPE_COMM_GROUP ? OTF2_GROUP_FLAG_GLOBAL_MEMBERS
                                              : OTF2_GROUP_FLAG_NONE,
           (uint32_t)writing->members.count, writing->members.items);
    writing->members.count = 0;
    return writing->groups++;
}

static void list_members(struct writing *writing, uint64_t first, uint64_t end)
{
    for (uint64_t member = first; member < end; member++)
        LIST_APPEND(writing->members, member);
}

static void define_processes(struct writing *writing)
{
    const struct otf2_output *output = writing->output;
    struct map hosts = {0};
    DEFINE(SystemTreeNode, THE_MACHINE, string(writing, "machine"), string(writing, "machine"),
           OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; rank < output->excerpt->study->run.size; rank++) {
        const char *host = excerpt_host(output->excerpt, rank);
        size_t known = hosts.count;
        OTF2_SystemTreeNodeRef node = map_index(&hosts, host, strlen(host)) + 1;
        if (hosts.count > known)
            DEFINE(SystemTreeNode, node, string(writing, host), string(writing, "node"),
                   THE_MACHINE);
        DEFINE(LocationGroup, rank,
               string(writing, pool_printf(&writing->pool, "MPI Rank %u", rank)),
               OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP);
    }
    map_clear(&hosts);
    for (size_t i = 0; i < output->locations.count; i++) {
        const struct output_location *location = &output->locations.items[i];
        const char *name = *location->name ? location->name
                           : location->number
                               ? pool_printf(&writing->pool, "Thread %u", location->number)
                               : "Master thread";
        DEFINE(Location, i, string(writing, name), OTF2_LOCATION_TYPE_CPU_THREAD, location->events,
               location->rank);
    }
}

static OTF2_RegionRole role_of(const struct name *name)
{
    static const OTF2_RegionRole of_shapes[] = {
        OTF2_REGION_ROLE_BARRIER,      OTF2_REGION_ROLE_COLL_ONE2ALL, OTF2_REGION_ROLE_COLL_ALL2ONE,
        OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_REGION_ROLE_COLL_OTHER,   OTF2_REGION_ROLE_COLL_OTHER};
    struct routine routine = routine_called(name->is_mpi ? name->text : "");
    switch (routine.class) {
    case ROUTINE_OTHER:
        return name->is_builtin ? OTF2_REGION_ROLE_ARTIFICIAL : OTF2_REGION_ROLE_FUNCTION;
    case ROUTINE_COLLECTIVE:
        return of_shapes[routine.variety];
    case ROUTINE_ONE_SIDED:
        return OTF2_REGION_ROLE_RMA;
    case ROUTINE_FILE:
        return routine.variety ? OTF2_REGION_ROLE_FILE_IO : OTF2_REGION_ROLE_FILE_IO_METADATA;
    default:
        return OTF2_REGION_ROLE_POINT2POINT;
    }
}

static const struct name *name_of_region(const struct otf2_output *output, uint32_t region)
{
    uint32_t name;
    memcpy(&name, map_key(&output->regions, region), sizeof name);
    return study_name(output->excerpt->study, name);
}

/* A region's description is its groups. */
static void define_regions(struct writing *writing)
{
    for (uint32_t i = 0; i < writing->output->regions.count; i++) {
        const struct name *name = name_of_region(writing->output, i);
        OTF2_StringRef text = string(writing, name->text);
        DEFINE(Region, i, text, text, string(writing, name->group), role_of(name),
               name->is_mpi      ? OTF2_PARADIGM_MPI
               : name->is_openmp ? OTF2_PARADIGM_OPENMP
                                 : OTF2_PARADIGM_USER,
               OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
    }
}

static void define_communicator(struct writing *writing, OTF2_CommRef self, const char *name,
                                OTF2_Paradigm paradigm)
{
    OTF2_GroupRef group = define_group(writing, "", OTF2_GROUP_TYPE_COMM_GROUP, paradigm);
    DEFINE(Comm, self, string(writing, name), group, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

static void define_communicators(struct writing *writing)
{
    const struct otf2_output *output = writing->output;
    for (size_t i = 0; i < output->locations.count; i++)
        if (output->locations.items[i].number == 0)
            LIST_APPEND(writing->members, i);
    define_group(writing, "", OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI);
    OTF2_CommRef count = (OTF2_CommRef)output->census.communicator_count;
    for (OTF2_CommRef i = 0; i < count; i++) {
        const struct rank_set *members = &output->census.members[i];
        for (size_t at = 0; at < members->ranges.count; at++)
            list_members(writing, members->ranges.items[at].first,
                         members->ranges.items[at].last + 1ULL);
        define_communicator(writing, i, output->excerpt->trace.communicators.items[i].name,
                            OTF2_PARADIGM_MPI);
    }
    list_members(writing, 0, output->excerpt->study->run.size);
    define_communicator(writing, count + COMMUNICATOR_OF_ALL, "unknown", OTF2_PARADIGM_MPI);
    if (output->has_window)
        DEFINE(RmaWin, 0, string(writing, "any window"), count + COMMUNICATOR_OF_ALL,
               OTF2_RMA_WIN_FLAG_NONE);
    if (!output->has_thread_events)
        return;
    list_members(writing, 0, output->locations.count);
    define_group(writing, "", OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_PTHREAD);
    list_members(writing, 0, output->locations.count);
    define_communicator(writing, count + COMMUNICATOR_OF_THREADS, "all threads",
                        OTF2_PARADIGM_PTHREAD);
}

static void define_metrics(struct writing *writing)
{
    for (uint32_t i = 0; i < writing->output->metrics.count; i++) {
        struct metric_key key;
        memcpy(&key, map_key(&writing->output->metrics, i), sizeof key);
        OTF2_MetricMode mode = key.kind == EVENT_VALUE     ? OTF2_METRIC_ABSOLUTE_POINT
                               : key.kind == EVENT_COUNTER ? OTF2_METRIC_ACCUMULATED_START
                                                           : OTF2_METRIC_RELATIVE_POINT;
        OTF2_StringRef none = string(writing, "");
        DEFINE(MetricMember, i, key.name, none,
               key.kind == EVENT_COUNTER ? OTF2_METRIC_TYPE_OTHER : OTF2_METRIC_TYPE_USER, mode,
               key.kind == EVENT_VALUE ? OTF2_TYPE_DOUBLE : OTF2_TYPE_INT64, OTF2_BASE_DECIMAL, 0,
               none);
        DEFINE(MetricClass, i, 1, &i,
               key.kind == EVENT_COUNTER ? OTF2_METRIC_SYNCHRONOUS : OTF2_METRIC_ASYNCHRONOUS,
               OTF2_RECORDER_KIND_CPU);
    }
}

static void define_files(struct writing *writing)
{
    const struct otf2_output *output = writing->output;
    if (output->files.count)
        DEFINE(IoParadigm, THE_IO_PARADIGM, string(writing, "MPI-IO"), string(writing, "MPI-IO"),
               OTF2_IO_PARADIGM_CLASS_PARALLEL, OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL);
    OTF2_StringRef name;
    for (uint32_t i = 0; i < output->files.count; i++) {
        memcpy(&name, map_key(&output->files, i), sizeof name);
        DEFINE(IoRegularFile, i, name, THE_MACHINE);
    }
    for (uint32_t i = 0; i < output->handles.count; i++) {
        struct handle_key key;
        memcpy(&key, map_key(&output->handles, i), sizeof key);
        memcpy(&name, map_key(&output->files, key.file), sizeof name);
        DEFINE(IoHandle, i, name, key.file, THE_IO_PARADIGM, OTF2_IO_HANDLE_FLAG_NONE,
               OTF2_UNDEFINED_COMM, OTF2_UNDEFINED_IO_HANDLE);
    }
}

static void define_additions(struct writing *writing)
{
    OTF2_StringRef none = string(writing, "");
    for (enum field field = 0; field < FIELD_COUNT; field++)
        DEFINE(Attribute, field,
               string(writing, pool_printf(&writing->pool, OWN_ATTRIBUTE "%s", field_names[field])),
               none, OTF2_TYPE_INT64);
    DEFINE(Attribute, ATTRIBUTE_OF_OFFSET, string(writing, OFFSET_ATTRIBUTE), none,
           OTF2_TYPE_UINT64);
    DEFINE(Parameter, 0, string(writing, OWN_PARAMETER), OTF2_PARAMETER_TYPE_STRING);
}

void otf2_write_definitions(struct otf2_output *output, OTF2_GlobalDefWriter *writer)
{
    struct writing state = {.output = output, .writer = writer}, *writing = &state;
    const struct excerpt *excerpt = output->excerpt;
    uint64_t started_ns = chunk_index_number(&excerpt->study->run.index, "started_ns");
    DEFINE(ClockProperties, 1000000000, (uint64_t)excerpt->from,
           (uint64_t)(excerpt->to - excerpt->from),
           started_ns ? started_ns + (uint64_t)excerpt->from : OTF2_UNDEFINED_TIMESTAMP);
    DEFINE(Paradigm, OTF2_PARADIGM_MPI, string(writing, "MPI"), OTF2_PARADIGM_CLASS_PROCESS);
    define_processes(writing);
    define_regions(writing);
    define_communicators(writing);
    define_metrics(writing);
    define_files(writing);
    define_additions(writing);
    free(state.members.items);
    pool_free(&state.pool);
}

#endif
