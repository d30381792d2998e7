/* Errors, warnings and notes on their way to standard error. */
#include "pprof/cmd/command.h"
#include "pprof/render/unicode.h"
#include "pprof/util/progress.h"

static const struct {
    const char *label;
    size_t most_shown;
} severities[SEVERITY_COUNT] = {
    [SEVERITY_ERROR] = {"", 1},          [SEVERITY_DAMAGE] = {"warning: ", 20},
    [SEVERITY_LOSS] = {"warning: ", 20}, [SEVERITY_WARNING] = {"warning: ", 100},
    [SEVERITY_NOTE] = {"note: ", 20},    [SEVERITY_HINT] = {"hint: ", 20},
};

size_t print_first_texts(const struct map *texts, const char *label, size_t most)
{
    struct buffer safe = {0};
    for (size_t i = 0; i < texts->count && i < most; i++) {
        buffer_clear(&safe);
        unicode_append_safe(&safe, map_key(texts, i));
        fprintf(stderr, "pprof: %s%s\n", label, buffer_text(&safe));
    }
    buffer_free(&safe);
    return texts->count > most ? texts->count - most : 0;
}

static void print_texts(const struct map *texts, enum severity severity)
{
    const char *label = severities[severity].label;
    size_t more = print_first_texts(texts, label, severities[severity].most_shown);
    if (more)
        fprintf(stderr, "pprof: %sand %zu more\n", label, more);
}

static struct messages *diversion;

void divert_messages(struct messages *to)
{
    diversion = to;
}

/* They follow the report, where a terminal leaves them in view. */
REPLACEABLE void print_messages(struct messages *messages)
{
    progress_clear();
    bool failed = messages->texts[SEVERITY_ERROR].count > 0;
    if (diversion)
        messages_join(diversion, messages);
    for (enum severity severity = 0; !diversion && severity < SEVERITY_COUNT; severity++)
        if (!failed || severity == SEVERITY_ERROR || severity == SEVERITY_HINT)
            print_texts(&messages->texts[severity], severity);
    messages_clear(messages);
}
