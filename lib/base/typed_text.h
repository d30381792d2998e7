/* Files of lines, as people type them and as editors save them. */
#ifndef BASE_TYPED_TEXT_H
#define BASE_TYPED_TEXT_H

#define BLANKS " \t"

/* All of these work in place. This one drops a byte order mark, and makes no-break spaces plain. */
char *typed_text_start(char *text);

/* The next line, or NULL after the last. */
char *typed_text_line(char **rest);

char *typed_text_trimmed(char *text);

/* Case does not matter. */
char *typed_text_after(char *text, const char *prefix);

/* Takes off quotes and a trailing comment. NULL if a quote is left open or text follows it. */
char *typed_text_value(char *text);

#endif
