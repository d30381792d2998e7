/* Ranks, threads, timers and communicators from an OTF2 archive's definitions. */
#include "pprof/convert/otf2_names.h"

#ifdef CAN_USE_OTF2

#include <stdlib.h>

#include "pprof/convert/otf2_definitions.h"
#include "pprof/convert/routines.h"
#include "pprof/import/span.h"
#include "pprof/util/order.h"

static struct definition *nth(const struct definitions *definitions, enum definition_kind kind,
                              size_t place)
{
    return map_value(&definitions->of[kind], place);
}

/* An accelerator belongs to the process that created it. */
static struct definition *process_of(const struct definitions *definitions,
                                     const struct definition *location)
{
    struct definition *process =
        location ? definition_of(definitions, DEFINED_PROCESS, location->location.process) : NULL;
    struct definition *creator =
        process ? definition_of(definitions, DEFINED_PROCESS, process->process.creator) : NULL;
    return creator ? creator : process;
}

static void make_main_thread(struct definitions *definitions, struct definition *location,
                             uint32_t rank)
{
    struct definition *process = process_of(definitions, location);
    if (!process || process->process.rank)
        return;
    process->process.rank = rank + 1;
    location->location.is_main = true;
    definitions->ranks = rank + 1;
}

static int by_rank_and_place(const void *left, const void *right)
{
    const struct archive_thread *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->number, b->number);
}

static void list_threads(struct definitions *definitions)
{
    const struct map *locations = &definitions->of[DEFINED_LOCATION];
    for (size_t i = 0; i < locations->count; i++) {
        const struct definition *location = nth(definitions, DEFINED_LOCATION, i);
        const struct definition *process = process_of(definitions, location);
        if (!process || !process->process.rank) {
            definitions->unplaced_locations++;
            continue;
        }
        struct archive_thread thread = {
            .events = location->location.events,
            .rank = process->process.rank - 1,
            .number = location->location.is_main ? 0 : (uint32_t)i + 1,
            .host = name_of(definitions, DEFINED_HOST, process->process.host),
            .name = string_of(definitions, location->name),
        };
        memcpy(&thread.location, map_key(locations, i), sizeof thread.location);
        LIST_APPEND(definitions->threads, thread);
    }
    struct archive_thread *threads = LIST_RESERVE(definitions->threads, 1);
    qsort(threads, definitions->threads.count, sizeof *threads, by_rank_and_place);
    for (size_t i = 0; i < definitions->threads.count; i++)
        threads[i].number =
            i && threads[i - 1].rank == threads[i].rank ? threads[i - 1].number + 1 : 0;
}

static enum field field_of_attribute(const struct definitions *definitions, const char *text)
{
    struct span name = span_of(text);
    if (span_is(name, OFFSET_ATTRIBUTE))
        return FIELD_OFFSET;
    if (!definitions->is_ours || !span_take(&name, OWN_ATTRIBUTE))
        return FIELD_COUNT;
    enum field field = 0;
    while (field < FIELD_COUNT && !span_is(name, field_names[field]))
        field++;
    return field;
}

void definitions_settle(struct definitions *definitions)
{
    const struct definition *world =
        definition_of(definitions, DEFINED_PARADIGM_MEMBERS, OTF2_PARADIGM_MPI);
    for (uint32_t rank = 0; world && rank < world->group.count; rank++)
        make_main_thread(definitions,
                         definition_of(definitions, DEFINED_LOCATION, world->group.members[rank]),
                         rank);
    bool has_mpi = definitions->ranks > 0;
    for (size_t i = 0; !has_mpi && i < definitions->of[DEFINED_LOCATION].count; i++)
        if (nth(definitions, DEFINED_LOCATION, i)->location.is_thread)
            make_main_thread(definitions, nth(definitions, DEFINED_LOCATION, i),
                             definitions->ranks);
    list_threads(definitions);
    for (size_t i = 0; i < definitions->of[DEFINED_ATTRIBUTE].count; i++) {
        struct definition *attribute = nth(definitions, DEFINED_ATTRIBUTE, i);
        attribute->field = field_of_attribute(definitions, string_of(definitions, attribute->name));
    }
    for (size_t i = 0; i < definitions->of[DEFINED_REGION].count; i++) {
        struct definition *region = nth(definitions, DEFINED_REGION, i);
        region->region.is_root =
            span_is(span_trim(span_of(string_of(definitions, region->name))), ".TAU application");
    }
}

static const char *group_of(const struct definition *region)
{
    OTF2_RegionRole role = region->region.role;
    bool waits = role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ||
                 role == OTF2_REGION_ROLE_TASK_WAIT || role == OTF2_REGION_ROLE_THREAD_WAIT ||
                 role == OTF2_REGION_ROLE_CRITICAL;
    if (region->region.paradigm == OTF2_PARADIGM_OPENMP)
        return waits ? GROUP_OPENMP "|" GROUP_WAIT : GROUP_OPENMP;
    if (region->region.paradigm == OTF2_PARADIGM_PTHREAD)
        return waits ? GROUP_THREADS "|" GROUP_WAIT : GROUP_THREADS;
    bool is_io = role == OTF2_REGION_ROLE_FILE_IO || role == OTF2_REGION_ROLE_FILE_IO_METADATA;
    return is_io ? GROUP_IO : GROUP_USER;
}

/* Some tools give no region MPI's paradigm. Then a name as MPI's own binding spells it decides. */
static void relay_region(struct definitions *definitions, const struct definition *region,
                         bool marks_mpi)
{
    struct span name = span_of(string_of(definitions, region->name));
    const char *group = string_of(definitions, region->region.description);
    const char *text = name.at;
    if (!definitions->is_ours) {
        name = span_trim_end(name);
        text = pool_copy(&definitions->pool, name.at, span_size(name));
        bool looks_like_mpi = region->region.paradigm != OTF2_PARADIGM_COMPILER &&
                              (span_take(&name, "MPI_") || span_take_suffix(&name, "_"));
        bool may_be_mpi = marks_mpi ? region->region.paradigm == OTF2_PARADIGM_MPI : looks_like_mpi;
        const char *routine = may_be_mpi ? routine_in_c(text, &definitions->pool) : NULL;
        group = routine ? GROUP_MPI : group_of(region);
        text = routine ? routine : text;
    }
    relay_send(&(struct relay){.type = RELAY_REGION}, *text ? text : "(unnamed)", group);
}

static const struct definition *side_of(const struct definitions *definitions,
                                        const struct definition *communicator, unsigned side)
{
    return definition_of(definitions, DEFINED_GROUP, communicator->communicator.sides[side]);
}

static uint32_t size_of(const struct definition *group)
{
    return !group ? 0 : group->group.is_self ? 1 : group->group.count;
}

void definitions_relay(struct definitions *definitions)
{
    relay_send(
        &(struct relay){.type = RELAY_JOB, .numbers = {definitions->ranks, definitions->is_ours}},
        NULL, NULL);
    size_t regions = definitions->of[DEFINED_REGION].count;
    bool marks_mpi = false;
    for (size_t i = 0; i < regions; i++)
        marks_mpi |= nth(definitions, DEFINED_REGION, i)->region.paradigm == OTF2_PARADIGM_MPI;
    for (size_t i = 0; i < regions; i++)
        relay_region(definitions, nth(definitions, DEFINED_REGION, i), marks_mpi);
    for (size_t i = 0; i < definitions->of[DEFINED_COMMUNICATOR].count; i++) {
        const struct definition *communicator = nth(definitions, DEFINED_COMMUNICATOR, i);
        const struct definition *one = side_of(definitions, communicator, 0);
        const struct definition *other = side_of(definitions, communicator, 1);
        relay_send(&(struct relay){.type = RELAY_COMMUNICATOR,
                                   .numbers = {size_of(one), size_of(other),
                                               one && one->group.is_self && !other}},
                   string_of(definitions, communicator->name), NULL);
    }
}

/* From a place among the locations of the group's paradigm. */
static int32_t rank_of_member(const struct definitions *definitions, const struct definition *group,
                              uint64_t member)
{
    const struct definition *all =
        definition_of(definitions, DEFINED_PARADIGM_MEMBERS, group->group.paradigm);
    if (!all)
        return member < definitions->ranks ? (int32_t)member : -1;
    if (member >= all->group.count)
        return -1;
    const struct definition *process = process_of(
        definitions, definition_of(definitions, DEFINED_LOCATION, all->group.members[member]));
    return process ? (int32_t)process->process.rank - 1 : -1;
}

static bool has_rank(const struct definitions *definitions, const struct definition *group,
                     uint32_t rank)
{
    for (uint32_t i = 0; group && i < group->group.count; i++)
        if (rank_of_member(definitions, group, group->group.members[i]) == (int32_t)rank)
            return true;
    return false;
}

int32_t world_rank(const struct definitions *definitions, struct definition *communicator,
                   uint32_t rank, uint32_t peer)
{
    if (communicator && communicator->communicator.looked_at != rank + 1) {
        const struct definition *one = side_of(definitions, communicator, 0);
        const struct definition *other = side_of(definitions, communicator, 1);
        communicator->communicator.looked_at = rank + 1;
        communicator->communicator.far_side =
            other && !has_rank(definitions, other, rank) &&
            (has_rank(definitions, one, rank) || !other->group.is_self);
    }
    const struct definition *group =
        communicator ? side_of(definitions, communicator, communicator->communicator.far_side)
                     : NULL;
    if (!group)
        return peer < definitions->ranks ? (int32_t)peer : -1;
    if (group->group.is_self)
        return side_of(definitions, communicator, 1) ? -1 : (int32_t)rank;
    if (group->group.has_global_ranks)
        return rank_of_member(definitions, group, peer);
    return peer < group->group.count
               ? rank_of_member(definitions, group, group->group.members[peer])
               : -1;
}

#endif
