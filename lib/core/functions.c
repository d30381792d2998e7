#include "lib/core/functions.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/format/format.h"

#define BUCKETS 16384
#define BLOCK_SIZE ((size_t)256 << 10)
#define LONGEST_ORIGIN 255

struct function unselected_function = {.is_off = true};
bool functions_are_incidental;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct function *buckets[BUCKETS];
static struct arena arena;
static struct function_record *last_record;

/* Most functions are never called, so they stay out of the database. */
static void *allocate(size_t size)
{
    static char *next, *end;
    size += -size % sizeof(void *);
    if (!next || (size_t)(end - next) < size) {
        char *block = mmap(NULL, BLOCK_SIZE + size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED)
            return NULL;
        next = block;
        end = block + BLOCK_SIZE + size;
    }
    next += size;
    return next - size;
}

static const char *copy_text(const char *text)
{
    size_t length = strnlen(text, LONGEST_NAME);
    char *copy = allocate(length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

static const char *copy_unless_same(const char *text, const char *earlier)
{
    return earlier && strcmp(text, earlier) == 0 ? earlier : copy_text(text);
}

static const char *without_leading_dots(const char *path)
{
    while (strncmp(path, "./", 2) == 0 || strncmp(path, "../", 3) == 0)
        path = strchr(path, '/') + 1;
    return path;
}

/* One header may be known by a relative path in one place and an absolute one in another. */
static bool is_same_file(const char *first, const char *second)
{
    first = without_leading_dots(first);
    second = without_leading_dots(second);
    const char *longer = strlen(first) > strlen(second) ? first : second;
    const char *shorter = longer == first ? second : first;
    const char *tail = longer + strlen(longer) - strlen(shorter);
    return strcmp(tail, shorter) == 0 && (tail == longer || (*shorter && tail[-1] == '/'));
}

static bool are_namesakes(const struct function_source *first, const struct function_source *second)
{
    return strcmp(first->name, second->name) == 0 && strcmp(first->group, second->group) == 0;
}

static struct function **bucket_of(const char *name)
{
    return &buckets[hash_text(name) % BUCKETS];
}

static bool ends_in(const char *path, const char *tail)
{
    return strlen(path) >= strlen(tail) && is_same_file(path, tail);
}

/* The shortest end of its file's path that no namesake's has; empty without namesakes. */
static const char *origin_of(const struct function *function)
{
    const char *file = function->source.file, *origin = file + strlen(file);
    for (const struct function *other = *bucket_of(function->source.name); other;
         other = other->next_in_bucket) {
        if (other == function || !are_namesakes(&other->source, &function->source))
            continue;
        while (origin > file && (!*origin || ends_in(other->source.file, origin)))
            for (origin--; origin > file && origin[-1] != '/';)
                origin--;
    }
    return origin;
}

static size_t origin_room(const struct function *function)
{
    return strnlen(function->source.file, LONGEST_ORIGIN) + strlen(" []");
}

/* A namesake can turn up late. The name then grows in place, where its nodes and readers see it. */
static void add_origin(const struct function *function, char *name)
{
    char text[LONGEST_ORIGIN + sizeof " []"];
    const char *origin = origin_of(function);
    size_t length = strlen(origin);
    if (length == 0)
        return;
    snprintf(text, sizeof text, " [%s]",
             origin + (length > LONGEST_ORIGIN ? length - LONGEST_ORIGIN : 0));
    copy_shared_text(name + strlen(function->source.name), text, origin_room(function) + 1);
}

static struct function *find_or_add(const struct function_source *source)
{
    static struct function_source latest;
    struct function **bucket = bucket_of(source->name), *function;
    for (function = *bucket; function; function = function->next_in_bucket)
        if (are_namesakes(&function->source, source) &&
            is_same_file(function->source.file, source->file))
            return function;

    latest = (struct function_source){copy_text(source->name),
                                      copy_unless_same(source->file, latest.file), source->line,
                                      copy_unless_same(source->library, latest.library),
                                      copy_unless_same(source->group, latest.group)};
    function = allocate(sizeof *function);
    if (!function || !latest.name || !latest.file || !latest.library || !latest.group)
        return NULL;
    function->source = latest;
    function->next_in_bucket = *bucket;
    *bucket = function;
    for (struct function *other = function->next_in_bucket; other; other = other->next_in_bucket)
        if (other->record && other->record->name && are_namesakes(&other->source, source))
            add_origin(other, other->record->name->text);
    return function;
}

struct function *function_define(const struct function_source *source)
{
    struct function_source whole = {source->name, source->file ? source->file : "", source->line,
                                    source->library ? base_name(source->library) : "",
                                    source->group ? source->group : GROUP_FUNCTION};
    struct aside aside = step_aside();
    pthread_mutex_lock(&lock);
    struct function *function = find_or_add(&whole);
    pthread_mutex_unlock(&lock);
    if (!function)
        note_out_of_memory();
    step_back(aside);
    return function;
}

static const char *keep_unless_same(const char *text, const char *earlier)
{
    return earlier && strcmp(text, earlier) == 0 ? earlier : arena_copy_text(&arena, text);
}

static struct function_record *record_of(struct function *function)
{
    if (function->record)
        return function->record;
    struct function_record *record = arena_allocate(&arena, sizeof *record);
    if (!record)
        return NULL;
    const struct function_source *source = &function->source;
    record->file = keep_unless_same(source->file, last_record ? last_record->file : NULL);
    record->library = keep_unless_same(source->library, last_record ? last_record->library : NULL);
    record->line = source->line;
    *(last_record ? &last_record->next : &database()->functions) = record;
    return last_record = function->record = record;
}

void function_skip(struct function *function, const char *reason)
{
    static const char *latest_reason;
    if (!function)
        return;
    struct aside aside = step_aside();
    pthread_mutex_lock(&lock);
    struct function_record *record = record_of(function);
    if (record && !record->reason) {
        record->skipped_name = arena_copy_text(&arena, function->source.name);
        record->reason = latest_reason = keep_unless_same(reason, latest_reason);
    }
    pthread_mutex_unlock(&lock);
    step_back(aside);
}

const struct name *function_timer_name(struct function *function)
{
    pthread_mutex_lock(&lock);
    struct function_record *record = record_of(function);
    struct name *name = record ? record->name : NULL;
    if (record && !name) {
        name = name_add(function->source.name, function->source.group, origin_room(function));
        if (name)
            add_origin(function, name->text);
        record->name = name;
    }
    pthread_mutex_unlock(&lock);
    return name;
}

void function_review(struct function *function, uint64_t calls, uint64_t ticks)
{
    const struct settings *settings = process_settings();
    calls += atomic_fetch_add_explicit(&function->calls, calls, memory_order_relaxed);
    ticks += atomic_fetch_add_explicit(&function->ticks, ticks, memory_order_relaxed);
    if (!settings->throttle || calls < settings->throttle_calls)
        return;
    uint64_t ticks_per_microsecond = timebase_ticks_per_second() / 1000000 + 1;
    if (ticks / calls * 1000 / ticks_per_microsecond >= settings->throttle_below)
        return;
    STORE(function->record->is_throttled, true);
    STORE(function->is_off, true);
}
