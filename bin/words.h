/* Command lines, and what the wrapper and the rewriter share. Memory lasts until the process ends.
 */
#ifndef BIN_WORDS_H
#define BIN_WORDS_H

#include <stdbool.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/compiler.h"
#include "pprof/util/memory.h"

/* NULL follows the last word. All zeros is an empty list. */
struct word_list {
    const char **items;
    size_t count, capacity;
};

extern struct pool texts;
#define TEXT(...) pool_printf(&texts, __VA_ARGS__)

/* One line on standard error, behind the name that we were called by. */
void say(const char *format, ...) PRINTF_LIKE(1);
#define WARN(...) say("warning: " __VA_ARGS__)
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

static inline bool same(const char *first, const char *second)
{
    return strcmp(first, second) == 0;
}

/* What follows the prefix, or NULL if the text starts otherwise. */
static inline const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* `choices` are set apart by blanks. One that ends in '*' stands for all that start so. */
bool is_among(const char *word, const char *choices);

void words_add(struct word_list *list, const char *word);
void words_add_all(struct word_list *list, const struct word_list *more);

/* Splits at white space, with the quotes and backslashes of a compiler's response file. */
void words_split(struct word_list *list, const char *text);

/* Adds a word, or for @FILE the words in that file. */
void words_expand(struct word_list *list, const char *word);

/* Appends the words from `first` on, for a shell or a response file to split again. */
void words_quote(const struct word_list *list, size_t first, struct buffer *out);

/* Appends text as it must stand between the double quotes of C or of the assembler. */
void append_escaped(struct buffer *out, const char *text, size_t size);

#endif
