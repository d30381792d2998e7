#include "pprof/view/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool unescape(char *text)
{
    char *out = text;
    for (; *text; text++, out++) {
        *out = (char)(*text == '+' ? ' ' : *text);
        if (*text != '%')
            continue;
        if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
            return false;
        *out = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
        if (!*out)
            return false;
        text += 2;
    }
    *out = '\0';
    return true;
}

bool request_parse(struct request *request, const char *text)
{
    *request = (struct request){0};
    request->text = pool_copy(&request->pool, text, strlen(text));
    char *rest = pool_copy(&request->pool, text, strlen(text));
    request->route = strsep(&rest, "?");
    for (char *value; (value = strsep(&rest, "&"));) {
        char *name = strsep(&value, "=");
        if (!unescape(name) || (value && !unescape(value)))
            return false;
        if (*name)
            LIST_APPEND(request->parameters, (struct parameter){name, value});
    }
    return true;
}

void request_free(struct request *request)
{
    free(request->parameters.items);
    pool_free(&request->pool);
}

const char *request_value(const struct request *request, const char *name)
{
    for (size_t i = request->parameters.count; i-- > 0;) {
        const struct parameter *parameter = &request->parameters.items[i];
        if (strcmp(parameter->name, name) == 0)
            return parameter->value ? parameter->value : "";
    }
    return NULL;
}

bool request_ranks(const struct request *request, struct rank_set *ranks, struct messages *messages)
{
    const char *text = request_value(request, "ranks");
    return !text || rank_set_parse(ranks, text) ||
           FAIL(messages, "ranks takes a list such as 0-3,8, not '%s'", text);
}

void request_escape(struct buffer *out, const char *text)
{
    for (; *text; text++)
        buffer_printf(out, isalnum((unsigned char)*text) ? "%c" : "%%%02X", (unsigned char)*text);
}
