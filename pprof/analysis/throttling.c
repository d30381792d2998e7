#include "pprof/analysis/throttling.h"

#include "pprof/model/functions.h"
#include "pprof/util/units.h"

#define THROTTLED_NAMED 8
#define NAME_BYTES_IN_A_WARNING 60

void throttling_find(struct study *study)
{
    const struct map *functions = &study->run.catalog.functions;
    if (functions->count == 0)
        return;
    study_survey(study);
    study->throttling.applies = true;
    for (size_t i = 0; i < functions->count; i++) {
        const struct function_info *info = map_value(functions, i);
        if (!info->was_throttled)
            continue;
        const char *name = map_key(functions, i);
        const char *located =
            pool_printf(&study->pool, "%s%s", name, function_suffix(info, &study->pool));
        map_index(&study->throttling.names, name, strlen(name));
        map_index(&study->throttling.names, located, strlen(located));
    }
}

void throttling_join(struct throttling *all, const struct throttling *added)
{
    all->applies |= added->applies;
    for (size_t i = 0; i < added->names.count; i++)
        map_index(&all->names, map_key(&added->names, i), strlen(map_key(&added->names, i)));
}

void throttling_encode(const struct throttling *throttling, struct buffer *out)
{
    encode_uint(out, throttling->applies);
    wire_put_keys(out, &throttling->names);
}

void throttling_take(struct throttling *throttling, struct cursor *in)
{
    throttling->applies = decode_uint(in);
    wire_take_keys(in, &throttling->names);
}

void warn_about_throttling(struct study *study)
{
    const struct map *functions = &study->run.catalog.functions;
    size_t throttled = 0, skipped = 0;
    struct buffer list = {0};
    for (size_t i = 0; i < functions->count; i++) {
        const struct function_info *info = map_value(functions, i);
        const char *name = map_key(functions, i);
        skipped += *info->reason != '\0';
        if (info->was_throttled && throttled++ < THROTTLED_NAMED)
            buffer_printf(&list, "%s%.*s%s", list.size ? ", " : "", NAME_BYTES_IN_A_WARNING, name,
                          strlen(name) > NAME_BYTES_IN_A_WARNING ? "..." : "");
    }
    if (throttled > THROTTLED_NAMED)
        buffer_printf(&list, " and %zu more", throttled - THROTTLED_NAMED);
    if (throttled)
        messages_add(study->messages, SEVERITY_WARNING,
                     "%zu tiny function%s throttled (switched off during the run), so later calls "
                     "count as time of the caller: %s; `profrun --no-throttle` times every call",
                     throttled, throttled == 1 ? " was" : "s were", buffer_text(&list));
    if (skipped)
        messages_add(study->messages, SEVERITY_NOTE,
                     "%zu function%s skipped; `pprof functions --skipped` says why", skipped,
                     skipped == 1 ? " was" : "s were");
    buffer_free(&list);
}
