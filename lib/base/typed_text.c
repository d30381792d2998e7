#include "lib/base/typed_text.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *typed_text_after(char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

char *typed_text_trimmed(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *typed_text_value(char *text)
{
    if (*text == '"' || *text == '\'') {
        char *closing = strchr(text + 1, *text);
        if (!closing)
            return NULL;
        const char *rest = typed_text_trimmed(closing + 1);
        *closing = '\0';
        return !*rest || *rest == '#' ? text + 1 : NULL;
    }
    for (char *mark = strchr(text, '#'); mark; mark = strchr(mark + 1, '#')) {
        if (mark == text || strchr(BLANKS, mark[-1])) {
            *mark = '\0';
            break;
        }
    }
    return typed_text_trimmed(text);
}

char *typed_text_start(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        bool is_space = strncmp(from, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0;
        *to++ = (char)(is_space ? ' ' : *from);
        from += is_space;
    }
    *to = '\0';
    return typed_text_after(text, BYTE_ORDER_MARK);
}

char *typed_text_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    if (!*line)
        return NULL;
    *rest = end + (*end != '\0') + (strncmp(end, "\r\n", 2) == 0);
    *end = '\0';
    return line;
}
