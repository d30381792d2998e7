/* A machine file: lines of `key = value`. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/typed_text.h"
#include "pprof/predict/machine.h"

/* There is room for a placement of a million ranks. */
#define LARGEST_FILE ((size_t)8 << 20)
#define MOST_SETTINGS 1000

struct setting_list {
    LIST(struct machine_setting) all;
};

static bool read_line(char *line, const char *path, size_t number, struct setting_list *settings,
                      struct pool *pool, struct messages *messages)
{
    line = typed_text_trimmed(line);
    if (!*line || *line == '#' || *line == ';')
        return true;
    const char *place = pool_printf(pool, "%s:%zu", path, number);
    if (settings->all.count == MOST_SETTINGS)
        return FAIL(messages, "%s: a machine file has at most %d settings", place, MOST_SETTINGS);
    line = typed_text_after(line, "--");
    size_t length = strcspn(line, "=:" BLANKS);
    const char *key = pool_copy(pool, line, length);
    char *rest = typed_text_trimmed(line + length);
    const char *value = typed_text_value(typed_text_trimmed(rest + (*rest == '=' || *rest == ':')));
    if (!value)
        return FAIL(messages, "%s: quotes must enclose the whole value of %.200s", place, key);
    LIST_APPEND(settings->all, (struct machine_setting){key, value, place});
    return true;
}

bool machine_read(struct machine_description *machine, const char *path, struct buffer *content,
                  struct pool *pool, struct messages *messages)
{
    if (strlen(buffer_text(content)) != content->size)
        return FAIL(messages, "the machine file %s is UTF-16 or binary; save it as UTF-8", path);
    struct setting_list settings = {0};
    char *rest = content->size ? typed_text_start(content->bytes) : "";
    bool is_valid = true;
    size_t number = 1;
    for (char *line; is_valid && (line = typed_text_line(&rest)); number++)
        is_valid = read_line(line, path, number, &settings, pool, messages);
    if (is_valid && settings.all.count == 0)
        is_valid = FAIL(messages,
                        "the machine file %s is empty; it needs lines such as "
                        "'latency = 2us'",
                        path);
    is_valid =
        is_valid && machine_apply(machine, settings.all.items, settings.all.count, pool, messages);
    free(settings.all.items);
    return is_valid;
}

bool machine_load(struct machine_description *machine, const char *path, struct pool *pool,
                  struct messages *messages)
{
    struct buffer content = {0};
    bool is_valid =
        buffer_append_file(&content, path, LARGEST_FILE)
            ? machine_read(machine, path, &content, pool, messages)
            : FAIL(messages, "cannot read the machine file %s: %s", path,
                   errno == EFBIG ? "it is larger than the limit of 8 MiB" : strerror(errno));
    buffer_free(&content);
    return is_valid;
}
