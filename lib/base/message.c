#include "lib/base/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/files.h"

void make_printable(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\177')
            *text = '?';
}

void message(const char *format, ...)
{
    int saved_errno = errno;
    char line[MESSAGE_SIZE + 64] = "profmpi: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    make_printable(line);
    length = strlen(line);
    line[length++] = '\n';
    write_all(STDERR_FILENO, line, length);
    errno = saved_errno;
}
