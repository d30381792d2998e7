#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include "lib/base/compiler.h"

#define MESSAGE_SIZE 1024

/* Prints one line behind "profmpi: " on standard error, without touching the program's stdio. */
void message(const char *format, ...) PRINTF_LIKE(1);

/* Replaces control characters, so that a user's text stays on one line and steers no terminal. */
void make_printable(char *text);

#endif
