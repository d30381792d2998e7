/* The config file: lines of `key = value`, as people type them and as editors save them. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/base/settings.h"

#define LARGEST_FILE ((size_t)64 * 1024)
#define BLANKS " \t"
#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct config_line {
    const char *path;
    unsigned number;
    settings_complaint *complain;
};

static char *after_prefix(char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Takes off quotes and a trailing comment. NULL if a quote is left open or text follows it. */
static char *bare_value(char *text)
{
    if (*text == '"' || *text == '\'') {
        char *closing = strchr(text + 1, *text);
        if (!closing)
            return NULL;
        const char *rest = trimmed(closing + 1);
        *closing = '\0';
        return !*rest || *rest == '#' ? text + 1 : NULL;
    }
    for (char *mark = strchr(text, '#'); mark; mark = strchr(mark + 1, '#')) {
        if (mark == text || strchr(BLANKS, mark[-1])) {
            *mark = '\0';
            break;
        }
    }
    return trimmed(text);
}

static void load_line(struct settings *settings, char *text, const struct config_line *line)
{
    text = trimmed(text);
    if (!*text || *text == '#' || *text == ';')
        return;
    char *start =
        after_prefix(after_prefix(trimmed(after_prefix(text, "export ")), "--"), VARIABLE_PREFIX);
    size_t length = strcspn(start, "=:" BLANKS);
    char key[SETTING_NAME_SIZE];
    snprintf(key, sizeof key, "%.*s", (int)length, start);
    const struct setting *setting = setting_named(key);
    if (!setting) {
        line->complain("%s:%u: '%s' is not a setting and is ignored; did you mean '%s'?",
                       line->path, line->number, key, setting_nearest(key)->name);
        return;
    }

    char *rest = trimmed(start + length);
    const char *value = bare_value(trimmed(rest + (*rest == '=' || *rest == ':')));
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
    for (char *space = text; (space = strstr(space, NO_BREAK_SPACE));) {
        *space++ = ' ';
        memmove(space, space + 1, strlen(space));
    }
    for (text = after_prefix(text, BYTE_ORDER_MARK); *text;) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + (strncmp(end, "\r\n", 2) == 0);
        *end = '\0';
        line.number++;
        load_line(settings, text, &line);
        text = next;
    }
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
