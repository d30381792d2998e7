/* Reads one unit's records into the program. docs/format-source.md describes them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/hash.h"
#include "pprof/source/format.h"
#include "pprof/source/program.h"

struct unit {
    struct program *program;
    LIST(uint32_t) files, routines; /* NO_INDEX for a malformed one, which keeps its number */
    struct map routine_by_key;
    char *rest; /* of the current record */
    bool is_malformed;
};

static const char *take_field(struct unit *unit)
{
    unit->is_malformed |= !unit->rest;
    return unit->rest ? strsep(&unit->rest, "\t") : "";
}

static const char *take_text(struct unit *unit)
{
    const char *text = take_field(unit);
    struct map *texts = &unit->program->texts;
    return map_key(texts, map_index(texts, text, strlen(text)));
}

static uint64_t take_digits(struct unit *unit, int base, uint64_t most)
{
    const char *text = take_field(unit);
    char *end;
    uint64_t number = strtoull(text, &end, base);
    unit->is_malformed |= !isxdigit((unsigned char)*text) || *end || number > most;
    return unit->is_malformed ? 0 : number;
}

static uint64_t take_key(struct unit *unit)
{
    return take_digits(unit, 16, UINT64_MAX);
}

static uint32_t take_number(struct unit *unit)
{
    return (uint32_t)take_digits(unit, 10, INT32_MAX);
}

static struct source_place take_place(struct unit *unit)
{
    uint32_t file = take_number(unit), line = take_number(unit), column = take_number(unit);
    unit->is_malformed |= file > unit->files.count;
    if (unit->is_malformed || file == 0 || unit->files.items[file - 1] == NO_INDEX)
        return NO_PLACE;
    return (struct source_place){unit->files.items[file - 1], line, column};
}

/* What several units repeat has the same words for its identity. */
#define INDEX_OF(map, ...)                                                                         \
    map_index(map, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

static void read_file(struct unit *unit)
{
    const char *path = take_text(unit);
    uint64_t hash = take_key(unit);
    uint32_t index = NO_INDEX;
    if (!unit->is_malformed) {
        index = map_index(&unit->program->files, path, strlen(path));
        struct source_file *file = program_file(unit->program, index);
        if (!file->path)
            *file = (struct source_file){.path = path, .hash = hash};
        file->has_versions |= file->hash != hash;
    }
    LIST_APPEND(unit->files, index);
}

static void read_routine(struct unit *unit)
{
    struct program *program = unit->program;
    struct source_routine routine = {.is_defined = true, .owner = NO_INDEX};
    uint64_t key = take_key(unit);
    routine.kind = take_text(unit);
    routine.is_block = strcmp(routine.kind, "loop") == 0 || strcmp(routine.kind, "statement") == 0;
    const char *flags = take_field(unit);
    routine.is_template = strchr(flags, 't');
    routine.names_itself = strchr(flags, 'o');
    routine.place = take_place(unit);
    routine.end_line = take_number(unit);
    routine.owner_key = take_key(unit);
    routine.name = take_text(unit);
    routine.untimed = take_text(unit);
    uint32_t index = NO_INDEX;
    if (!unit->is_malformed) {
        /* Two libraries may each define a name, and so share a key. */
        index = INDEX_OF(&program->routines, key, routine.place.file, routine.place.line);
        struct source_routine *known = program_routine(program, index);
        if (!known->name || !*routine.untimed)
            *known = routine;
        index_remember(&unit->routine_by_key, key, index);
        index_remember(&program->routine_by_key, key, index);
    }
    LIST_APPEND(unit->routines, index);
}

static void read_class(struct unit *unit)
{
    struct source_class class = {.is_defined = true};
    uint64_t key = take_key(unit);
    class.kind = take_text(unit);
    class.is_template = strchr(take_field(unit), 't');
    class.place = take_place(unit);
    take_number(unit);
    class.name = take_text(unit);
    if (unit->is_malformed)
        return;
    uint32_t index = INDEX_OF(&unit->program->classes, key, class.place.file, class.place.line);
    *program_class(unit->program, index) = class;
    index_remember(&unit->program->class_by_key, key, index);
}

static void read_base(struct unit *unit)
{
    struct program *program = unit->program;
    struct source_link base = {.from = NO_INDEX, .place = NO_PLACE};
    /* An unnamed class has bases, but no record. */
    base.to = index_recall(&program->class_by_key, take_key(unit));
    base.open_key = take_key(unit);
    base.kind = take_text(unit);
    base.open_name = take_text(unit);
    if (!unit->is_malformed && base.to != NO_INDEX)
        *program_base(program, INDEX_OF(&program->bases, base.to, (uintptr_t)base.open_name)) =
            base;
}

static void read_call(struct unit *unit)
{
    struct source_link call = {0};
    uint32_t caller = take_number(unit);
    call.open_key = take_key(unit);
    call.kind = take_text(unit);
    call.is_of_library = strchr(take_field(unit), 'l');
    call.place = take_place(unit);
    call.open_name = take_text(unit);
    unit->is_malformed |= caller >= unit->routines.count;
    if (unit->is_malformed || (call.from = unit->routines.items[caller]) == NO_INDEX)
        return;
    call.to = call.open_key ? index_recall(&unit->routine_by_key, call.open_key) : NO_INDEX;
    uint32_t index = INDEX_OF(&unit->program->calls, call.from, call.open_key, call.place.file,
                              call.place.line, call.place.column, (uintptr_t)call.kind,
                              call.open_key ? 0 : (uintptr_t)call.open_name);
    *program_call(unit->program, index) = call;
}

static void read_override(struct unit *unit)
{
    struct source_override override;
    override.method = take_key(unit);
    override.overridden = take_key(unit);
    if (!unit->is_malformed)
        map_index(&unit->program->overrides, &override, sizeof override);
}

static void read_instance(struct unit *unit)
{
    struct program *program = unit->program;
    struct source_instance instance = {.key = take_key(unit)};
    instance.name = take_text(unit);
    if (!unit->is_malformed)
        *program_instance(program, INDEX_OF(&program->instances, instance.key,
                                            (uintptr_t)instance.name)) = instance;
}

/* A later writer may add kinds of record, and fields at the end. */
static void read_record(struct unit *unit)
{
    const char *kind = take_field(unit);
    switch (*kind && !kind[1] ? *kind : 0) {
    case RECORD_FILE:
        read_file(unit);
        break;
    case RECORD_ROUTINE:
        read_routine(unit);
        break;
    case RECORD_CLASS:
        read_class(unit);
        break;
    case RECORD_BASE:
        read_base(unit);
        break;
    case RECORD_CALL:
        read_call(unit);
        break;
    case RECORD_OVERRIDE:
        read_override(unit);
        break;
    case RECORD_INSTANCE:
        read_instance(unit);
        break;
    default:
        unit->is_malformed = !isupper((unsigned char)*kind) || kind[1];
    }
}

size_t program_add_unit(struct program *program, struct cursor records)
{
    size_t size = cursor_left(&records), known = program->units.count, malformed = 0;
    if (INDEX_OF(&program->units, hash_bytes(records.at, size)) < known)
        return 0;
    struct unit unit = {.program = program};
    struct pool pool = {0};
    char *lines = pool_copy(&pool, records.at, size);
    malformed += strlen(lines) != size;
    while (lines && *lines) {
        unit.rest = strsep(&lines, "\n");
        unit.is_malformed = false;
        read_record(&unit);
        malformed += unit.is_malformed;
    }
    pool_free(&pool);
    map_clear(&unit.routine_by_key);
    free(unit.files.items);
    free(unit.routines.items);
    return malformed;
}
