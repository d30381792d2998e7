#include "bin/words.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/message.h"

#define RESPONSE_FILE_LIMIT ((size_t)64 << 20)
#define RESPONSE_FILES_LIMIT 2000
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct pool texts;

static void say_list(const char *format, va_list arguments)
{
    char text[4 * MESSAGE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    make_printable(text);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

_Noreturn void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    exit(2);
}

bool is_among(const char *word, const char *choices)
{
    while (*choices) {
        size_t length = strcspn(choices, " ");
        bool is_prefix = length > 1 && choices[length - 1] == '*';
        if (strncmp(word, choices, length - is_prefix) == 0 && (is_prefix || !word[length]))
            return true;
        choices += length + (choices[length] != '\0');
    }
    return false;
}

void words_add(struct word_list *list, const char *word)
{
    LIST_RESERVE(*list, list->count + 2);
    list->items[list->count++] = word;
    list->items[list->count] = NULL;
}

void words_add_all(struct word_list *list, const struct word_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        words_add(list, more->items[i]);
}

void words_split(struct word_list *list, const char *text)
{
    char *out = pool_allocate(&texts, strlen(text) + 1, 1);
    for (;;) {
        while (isspace((unsigned char)*text))
            text++;
        if (!*text)
            return;
        words_add(list, out);
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                *out++ = *++text;
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                *out++ = *text;
        }
        *out++ = '\0';
    }
}

void words_expand(struct word_list *list, const char *word)
{
    static unsigned files_read;
    struct buffer content = {0};
    /* A compiler takes the word as it stands if there is no such file. */
    if (word[0] != '@' || !buffer_append_file(&content, word + 1, RESPONSE_FILE_LIMIT)) {
        buffer_free(&content);
        words_add(list, word);
        return;
    }
    if (++files_read > RESPONSE_FILES_LIMIT)
        give_up("more than %d response files; does %s name itself?", RESPONSE_FILES_LIMIT, word);
    struct word_list inner = {0};
    const char *text = buffer_text(&content), *unmarked = after(text, BYTE_ORDER_MARK);
    words_split(&inner, unmarked ? unmarked : text);
    buffer_free(&content);
    for (size_t i = 0; i < inner.count; i++)
        words_expand(list, inner.items[i]);
    free(inner.items);
}

static bool needs_quotes(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-+=/.,:@%", *at))
            return true;
    return !*word;
}

void words_quote(const struct word_list *list, size_t first, struct buffer *out)
{
    for (size_t i = first; i < list->count; i++) {
        const char *word = list->items[i];
        if (out->size)
            buffer_append_text(out, " ");
        if (!needs_quotes(word)) {
            buffer_append_text(out, word);
            continue;
        }
        /* CMake reads -I"a b", but not "-Ia b". */
        int bare = is_among(word, "-I* -L*") ? 2 : 0;
        buffer_printf(out, "%.*s\"", bare, word);
        for (word += bare; *word; word++)
            buffer_printf(out, "%s%c", strchr("\"\\$`", *word) ? "\\" : "", *word);
        buffer_append_text(out, "\"");
    }
}

void append_escaped(struct buffer *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char letter = (unsigned char)text[i];
        /* Question marks may make a trigraph. */
        if (letter < ' ' || letter > '~' || strchr("\"\\?", letter))
            buffer_printf(out, "\\%03o", letter);
        else
            buffer_append(out, &letter, 1);
    }
}
