#include "pprof/convert/otf2_names.h"

#ifdef CAN_USE_OTF2

#include <math.h>
#include <string.h>

#include "pprof/convert/otf2_definitions.h"

/* libotf2 fixes the parameters of its callbacks, and most are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

#define GO_ON OTF2_CALLBACK_SUCCESS

static struct definition *define(void *state, enum definition_kind kind, uint64_t reference,
                                 OTF2_StringRef name)
{
    struct map *map = &((struct definitions *)state)->of[kind];
    uint32_t place = map_index(map, &reference, sizeof reference);
    struct definition *definition = map_value(map, place);
    definition->name = name;
    definition->place = place;
    return definition;
}

struct definition *definition_of(const struct definitions *definitions, enum definition_kind kind,
                                 uint64_t reference)
{
    uint32_t place = map_find(&definitions->of[kind], &reference, sizeof reference);
    return place == NO_INDEX ? NULL : map_value(&definitions->of[kind], place);
}

const char *string_of(const struct definitions *definitions, uint64_t reference)
{
    const struct definition *string = definition_of(definitions, DEFINED_STRING, reference);
    return string ? string->text : "";
}

const char *name_of(const struct definitions *definitions, enum definition_kind kind,
                    uint64_t reference)
{
    const struct definition *definition = definition_of(definitions, kind, reference);
    return definition ? string_of(definitions, definition->name) : "";
}

static OTF2_CallbackCode on_clock(void *state, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t date)
{
    struct definitions *definitions = state;
    definitions->ticks_per_second = resolution;
    definitions->first_tick = offset;
    definitions->started_ns = date == OTF2_UNDEFINED_TIMESTAMP ? 0 : date;
    return GO_ON;
}

static OTF2_CallbackCode on_string(void *state, OTF2_StringRef self, const char *text)
{
    define(state, DEFINED_STRING, self, self)->text =
        pool_copy(&((struct definitions *)state)->pool, text, strlen(text));
    return GO_ON;
}

static OTF2_CallbackCode on_host(void *state, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
    define(state, DEFINED_HOST, self, name);
    return GO_ON;
}

static OTF2_CallbackCode on_process(void *state, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef host,
                                    OTF2_LocationGroupRef creator)
{
    struct definition *definition = define(state, DEFINED_PROCESS, self, name);
    definition->process.host = host;
    definition->process.creator =
        type == OTF2_LOCATION_GROUP_TYPE_PROCESS ? OTF2_UNDEFINED_LOCATION_GROUP : creator;
    return GO_ON;
}

static OTF2_CallbackCode on_location(void *state, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef process)
{
    struct definition *definition = define(state, DEFINED_LOCATION, self, name);
    definition->location.process = process;
    definition->location.events = events;
    definition->location.is_thread = type == OTF2_LOCATION_TYPE_CPU_THREAD;
    return GO_ON;
}

static OTF2_CallbackCode on_region(void *state, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    struct definition *definition = define(state, DEFINED_REGION, self, name);
    definition->region.description = description;
    definition->region.paradigm = paradigm;
    definition->region.role = role;
    return GO_ON;
}

static OTF2_CallbackCode on_context(void *state, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent)
{
    define(state, DEFINED_CONTEXT, self, OTF2_UNDEFINED_STRING)->target = region;
    return GO_ON;
}

static OTF2_CallbackCode on_group(void *state, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    struct definition *definition = type == OTF2_GROUP_TYPE_COMM_LOCATIONS
                                        ? define(state, DEFINED_PARADIGM_MEMBERS, paradigm, name)
                                        : define(state, DEFINED_GROUP, self, name);
    uint64_t *copy = pool_allocate(&((struct definitions *)state)->pool, count, sizeof *copy);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = members[i];
    definition->group.members = copy;
    definition->group.count = count;
    definition->group.paradigm = paradigm;
    definition->group.is_self = type == OTF2_GROUP_TYPE_COMM_SELF;
    definition->group.has_global_ranks = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
    return GO_ON;
}

static OTF2_CallbackCode on_two_sides(void *state, OTF2_CommRef self, OTF2_StringRef name,
                                      OTF2_GroupRef one, OTF2_GroupRef other, OTF2_CommRef common,
                                      OTF2_CommFlag flags)
{
    struct definition *definition = define(state, DEFINED_COMMUNICATOR, self, name);
    definition->communicator.sides[0] = one;
    definition->communicator.sides[1] = other;
    return GO_ON;
}

static OTF2_CallbackCode on_communicator(void *state, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    return on_two_sides(state, self, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_window(void *state, OTF2_RmaWinRef self, OTF2_StringRef name,
                                   OTF2_CommRef communicator, OTF2_RmaWinFlag flags)
{
    define(state, DEFINED_WINDOW, self, name)->target = communicator;
    return GO_ON;
}

static OTF2_CallbackCode on_member(void *state, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    struct definition *definition = define(state, DEFINED_METRIC_MEMBER, self, name);
    definition->member.mode = mode;
    definition->member.scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
    return GO_ON;
}

static OTF2_CallbackCode on_metric(void *state, OTF2_MetricRef self, uint8_t count,
                                   const OTF2_MetricMemberRef *members,
                                   OTF2_MetricOccurrence occurrence, OTF2_RecorderKind recorder)
{
    uint64_t *copy = pool_allocate(&((struct definitions *)state)->pool, count, sizeof *copy);
    for (unsigned i = 0; i < count; i++)
        copy[i] = members[i];
    struct definition *definition = define(state, DEFINED_METRIC, self, OTF2_UNDEFINED_STRING);
    definition->metric.members = copy;
    definition->metric.count = count;
    definition->metric.is_asynchronous = occurrence == OTF2_METRIC_ASYNCHRONOUS;
    return GO_ON;
}

static OTF2_CallbackCode on_instance(void *state, OTF2_MetricRef self, OTF2_MetricRef class,
                                     OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                     uint64_t scope)
{
    define(state, DEFINED_METRIC, self, OTF2_UNDEFINED_STRING)->metric.metric_class = class + 1;
    return GO_ON;
}

static OTF2_CallbackCode on_parameter(void *state, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    define(state, DEFINED_PARAMETER, self, name);
    return GO_ON;
}

static OTF2_CallbackCode on_attribute(void *state, OTF2_AttributeRef self, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    define(state, DEFINED_ATTRIBUTE, self, name);
    return GO_ON;
}

static OTF2_CallbackCode on_file(void *state, OTF2_IoFileRef self, OTF2_StringRef name,
                                 OTF2_SystemTreeNodeRef scope)
{
    define(state, DEFINED_FILE, self, name);
    return GO_ON;
}

static OTF2_CallbackCode on_handle(void *state, OTF2_IoHandleRef self, OTF2_StringRef name,
                                   OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm,
                                   OTF2_IoHandleFlag flags, OTF2_CommRef communicator,
                                   OTF2_IoHandleRef parent)
{
    define(state, DEFINED_HANDLE, self, name)->target = file;
    return GO_ON;
}

/* NOLINTEND(misc-unused-parameters) */

#define ON(record, function)                                                                       \
    OTF2_GlobalDefReaderCallbacks_Set##record##Callback(callbacks, function)

OTF2_ErrorCode definitions_read(struct definitions *definitions, OTF2_Reader *reader)
{
    for (size_t kind = 0; kind < DEFINITION_KINDS; kind++)
        definitions->of[kind].value_size = sizeof(struct definition);
    OTF2_GlobalDefReader *records = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (!records || !callbacks)
        return OTF2_ERROR_FILE_CAN_NOT_OPEN;
    ON(ClockProperties, on_clock);
    ON(String, on_string);
    ON(SystemTreeNode, on_host);
    ON(LocationGroup, on_process);
    ON(Location, on_location);
    ON(Region, on_region);
    ON(CallingContext, on_context);
    ON(Group, on_group);
    ON(Comm, on_communicator);
    ON(InterComm, on_two_sides);
    ON(RmaWin, on_window);
    ON(MetricMember, on_member);
    ON(MetricClass, on_metric);
    ON(MetricInstance, on_instance);
    ON(Parameter, on_parameter);
    ON(Attribute, on_attribute);
    ON(IoRegularFile, on_file);
    ON(IoDirectory, on_file);
    ON(IoHandle, on_handle);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, records, callbacks, definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t stated = 0, count = 0;
    OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &stated);
    /* The bound ends a loop over a damaged file. */
    uint64_t most = stated + (1 << 24);
    OTF2_ErrorCode error = OTF2_Reader_ReadGlobalDefinitions(reader, records, most, &count);
    return !error && (count < stated || count == most) ? OTF2_ERROR_INTEGRITY_FAULT : error;
}

#endif
