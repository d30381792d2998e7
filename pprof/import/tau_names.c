#include "pprof/import/tau_names.h"

#include "lib/format/encode.h"

#define THROTTLE_MARK " [THROTTLED]"

static bool is_word_character(char character)
{
    return character == '_' || (character >= '0' && character <= '9') ||
           ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

/* The result lies in the text, or in the scratch buffer if something inside had to go. */
static struct span respelt(struct span text, struct buffer *scratch)
{
    text = span_trim_end(text);
    if (span_is(text, ".TAU application") || span_is(text, ".TAU Application"))
        return span_of(ROOT_NAME);
    struct span rest = text;
    if (!span_take(&rest, "MPI_"))
        return text;
    while (span_size(rest) && is_word_character(*rest.at))
        rest.at++;
    struct span routine = {text.at, rest.at};
    if (!span_take(&rest, "()"))
        return text;
    rest = span_trim(rest);
    if (span_size(rest) == 0)
        return routine;
    buffer_clear(scratch);
    buffer_append(scratch, routine.at, span_size(routine));
    buffer_append_text(scratch, " ");
    buffer_append(scratch, rest.at, span_size(rest));
    if (scratch->failed)
        out_of_memory();
    return (struct span){scratch->bytes, scratch->bytes + scratch->size};
}

/* TAU renames a timer when it throttles it, but not the paths that already lead through it. */
static struct span key_for(struct tau_names *names, struct span text, bool *throttled)
{
    struct span key = respelt(text, &names->text);
    *throttled = span_take_suffix(&key, THROTTLE_MARK);
    return span_trim_end(key);
}

uint32_t tau_names_add(struct tau_names *names, struct span text)
{
    bool throttled;
    struct span key = key_for(names, text, &throttled);
    uint32_t name = map_index(&names->map, key.at, span_size(key));
    tau_name(names, name)->throttled |= throttled && name != TAU_NAME_ROOT;
    return name;
}

uint32_t tau_names_find(struct tau_names *names, struct span text)
{
    bool throttled;
    struct span key = key_for(names, text, &throttled);
    return map_find(&names->map, key.at, span_size(key));
}

void tau_names_reset(struct tau_names *names)
{
    names->map.value_size = sizeof(struct tau_name);
    names->groups.value_size = sizeof(struct tau_name);
    map_clear(&names->map);
    tau_name(names, tau_names_add(names, span_of(ROOT_NAME)))->groups = GROUP_DEFAULT;
    tau_name(names, tau_names_add(names, span_of(UNKNOWN_CALLERS_NAME)))->groups = GROUP_DEFAULT;
}

void tau_names_free(struct tau_names *names)
{
    map_clear(&names->map);
    map_clear(&names->groups);
    buffer_free(&names->text);
}

bool tau_groups_have(struct span groups, const char *wanted)
{
    while (span_size(groups))
        if (span_is(span_trim(span_split(&groups, "|")), wanted))
            return true;
    return false;
}

/* What a list of groups says about its timers. Lists are few, so each is studied once. */
static const struct tau_name *meaning_of(struct tau_names *names, struct span groups)
{
    static const char *const repeating[] = {"TAU_SAMPLE", "TAU_SAMPLE_CONTEXT", "TAU_UNWIND",
                                            "TAU_CALLSITE", "TAU_PARAM"};
    struct tau_name *meaning = map_get(&names->groups, groups.at, span_size(groups));
    if (meaning->groups)
        return meaning;
    for (size_t i = 0; i < COUNT_OF(repeating); i++)
        meaning->repeats_time |= tau_groups_have(groups, repeating[i]);
    meaning->is_mpi = !meaning->repeats_time && tau_groups_have(groups, GROUP_MPI);

    struct buffer *list = &names->text;
    buffer_clear(list);
    while (span_size(groups)) {
        struct span group = span_trim(span_split(&groups, "|"));
        if (span_is(group, "TAU_PHASE"))
            group = span_of(GROUP_PHASE);
        if (span_size(group) && !span_is(group, "TAU_CALLPATH"))
            buffer_printf(list, "%s%.*s", list->size ? "|" : "", (int)span_size(group), group.at);
    }
    meaning->groups =
        list->size ? pool_copy(&names->groups.keys, list->bytes, list->size) : GROUP_USER;
    return meaning;
}

void tau_names_set_groups(struct tau_names *names, uint32_t index, struct span groups)
{
    struct tau_name *name = tau_name(names, index);
    if (name->groups)
        return;
    const struct tau_name *meaning = meaning_of(names, groups);
    /* Throttling replaces a timer's first group, and the oldest files have no groups. */
    struct span text = tau_name_text(names, index);
    bool lost_group = span_size(groups) == 0 || name->throttled;
    name->is_mpi = meaning->is_mpi || (lost_group && span_take(&text, "MPI_"));
    name->repeats_time = meaning->repeats_time;
    name->groups = name->is_mpi ? GROUP_MPI : meaning->groups;
}

void tau_names_encode(struct tau_names *names, struct buffer *out)
{
    for (uint32_t i = 0; i < names->map.count; i++) {
        const struct tau_name *name = tau_name(names, i);
        struct span text = tau_name_text(names, i);
        size_t mark = name->throttled ? strlen(THROTTLE_MARK) : 0;
        encode_uint(out, span_size(text) + mark);
        buffer_append(out, text.at, span_size(text));
        buffer_append(out, THROTTLE_MARK, mark);
        encode_text(out, name->groups ? name->groups : GROUP_USER);
    }
}

struct span tau_take_caller(struct span *path)
{
    for (struct span rest = *path; (rest.at = span_find(rest, TAU_ARROW)); rest.at++) {
        const char *after = rest.at + strlen(TAU_ARROW);
        if (rest.at > path->at && rest.at[-1] == ' ' && after + 1 < rest.end && *after == ' ') {
            struct span caller = {path->at, rest.at - 1};
            path->at = after + 1;
            return caller;
        }
    }
    struct span only = *path;
    path->at = path->end;
    return only;
}

void tau_append_event_name(struct buffer *out, struct span text)
{
    text = span_trim_end(text);
    const char *colon = span_find(text, " : ");
    const char *path = colon ? colon + strlen(" : ") : text.end;
    buffer_append(out, text.at, (size_t)(path - text.at));
    struct buffer scratch = {0};
    for (text.at = path; span_size(text);) {
        struct span timer = respelt(tau_take_caller(&text), &scratch);
        buffer_append(out, timer.at, span_size(timer));
        buffer_append_text(out, span_size(text) ? " " TAU_ARROW " " : "");
    }
    buffer_free(&scratch);
}
