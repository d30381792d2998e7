/* The config file: lines of `key = value`, as people type them and as editors save them. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/settings.h"
#include "lib/base/typed_text.h"

#define LARGEST_FILE ((size_t)64 * 1024)

struct config_line {
    const char *path;
    unsigned number;
    settings_complaint *complain;
};

static void load_line(struct settings *settings, char *text, const struct config_line *line)
{
    text = typed_text_trimmed(text);
    if (!*text || *text == '#' || *text == ';')
        return;
    char *start = typed_text_after(
        typed_text_after(typed_text_trimmed(typed_text_after(text, "export ")), "--"),
        VARIABLE_PREFIX);
    size_t length = strcspn(start, "=:" BLANKS);
    char key[SETTING_NAME_SIZE];
    snprintf(key, sizeof key, "%.*s", (int)length, start);
    const struct setting *setting = setting_named(key);
    if (!setting) {
        line->complain("%s:%u: '%s' is not a setting and is ignored; did you mean '%s'?",
                       line->path, line->number, key, setting_nearest(key)->name);
        return;
    }

    char *rest = typed_text_trimmed(start + length);
    const char *value = typed_text_value(typed_text_trimmed(rest + (*rest == '=' || *rest == ':')));
    struct buffer expected = {0};
    if (!value)
        line->complain("%s:%u: %s is ignored: quotes must enclose the whole value", line->path,
                       line->number, key);
    else if (!setting_parse(setting, value, settings, &expected))
        line->complain("%s:%u: %s = '%.200s' is ignored: it must be %s", line->path, line->number,
                       key, value, buffer_text(&expected));
    buffer_free(&expected);
}

static void load_lines(struct settings *settings, char *text, struct config_line line)
{
    char *rest = typed_text_start(text);
    for (line.number = 1; (text = typed_text_line(&rest)); line.number++)
        load_line(settings, text, &line);
}

void settings_load_file(struct settings *settings, const char *path, settings_complaint *complain)
{
    struct buffer content = {0};
    if (!buffer_append_file(&content, path, LARGEST_FILE))
        complain("the config file %s is ignored: %s", path,
                 errno == EFBIG ? "it is larger than the limit of 64 KiB" : strerror(errno));
    else if (strlen(buffer_text(&content)) != content.size)
        complain("the config file %s is ignored: it is UTF-16 or binary; save it as UTF-8", path);
    else if (content.size > 0)
        load_lines(settings, content.bytes, (struct config_line){path, 0, complain});
    buffer_free(&content);
}
