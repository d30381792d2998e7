/* Times the calls of stdio. A stream goes by its descriptor, so fdopen needs no wrapper. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/interpose/descriptors.h"
#include "lib/interpose/file_call.h"
#include "lib/interpose/interpose.h"

/* Negative for NULL and for a stream in memory. */
static int descriptor_of(FILE *stream)
{
    int saved_errno = errno;
    int descriptor = stream ? fileno(stream) : -1;
    errno = saved_errno;
    return descriptor;
}

#define RETURN_OPENED(name, path, opening)                                                         \
    struct file_call call;                                                                         \
    file_call_begin_opening(&call, name, CALLER);                                                  \
    FILE *opened = opening;                                                                        \
    file_call_end_opening(&call, descriptor_of(opened), path);                                     \
    return opened

/* `bits` is empty or 64. */
#define INTERPOSE_OPENING(bits)                                                                    \
    INTERPOSE(FILE *, fopen##bits, const char *path, const char *mode)                             \
    {                                                                                              \
        RETURN_OPENED("fopen", path, NEXT(fopen##bits)(path, mode));                               \
    }                                                                                              \
    INTERPOSE(FILE *, freopen##bits, const char *path, const char *mode, FILE *stream)             \
    {                                                                                              \
        descriptor_forget(descriptor_of(stream));                                                  \
        RETURN_OPENED("freopen", path, NEXT(freopen##bits)(path, mode, stream));                   \
    }

INTERPOSE_OPENING()
INTERPOSE_OPENING(64)

INTERPOSE(int, fclose, FILE *stream)
{
    struct file_call call;
    file_call_begin_closing(&call, "fclose", CALLER, descriptor_of(stream));
    int result = NEXT(fclose)(stream);
    file_call_end(&call, 0);
    return result;
}

INTERPOSE(int, pclose, FILE *stream)
{
    descriptor_forget(descriptor_of(stream));
    return NEXT(pclose)(stream);
}

/* Declares `result`, which `bytes` may use. */
#define TIME(name, stream, action, bytes)                                                          \
    struct file_call call;                                                                         \
    file_call_begin(&call, name, CALLER, descriptor_of(stream));                                   \
    __auto_type result = action;                                                                   \
    file_call_end(&call, call.file ? (ssize_t)(bytes) : 0)

INTERPOSE(size_t, fread, void *items, size_t size, size_t count, FILE *stream)
{
    TIME("fread", stream, NEXT(fread)(items, size, count, stream), result * size);
    return result;
}

INTERPOSE(size_t, __fread_chk, void *items, size_t room, size_t size, size_t count, FILE *stream)
{
    TIME("fread", stream, NEXT(__fread_chk)(items, room, size, count, stream), result * size);
    return result;
}

INTERPOSE(size_t, fwrite, const void *items, size_t size, size_t count, FILE *stream)
{
    TIME("fwrite", stream, NEXT(fwrite)(items, size, count, stream), result * size);
    return result;
}

INTERPOSE(char *, fgets, char *line, int size, FILE *stream)
{
    TIME("fgets", stream, NEXT(fgets)(line, size, stream), result ? strlen(line) : 0);
    return result;
}

INTERPOSE(char *, __fgets_chk, char *line, size_t room, int size, FILE *stream)
{
    TIME("fgets", stream, NEXT(__fgets_chk)(line, room, size, stream), result ? strlen(line) : 0);
    return result;
}

INTERPOSE(int, fputs, const char *text, FILE *stream)
{
    TIME("fputs", stream, NEXT(fputs)(text, stream), result == EOF ? 0 : strlen(text));
    return result;
}

/* Compilers turn an fprintf or fputs of one character into this. */
INTERPOSE(int, fputc, int character, FILE *stream)
{
    TIME("fputc", stream, NEXT(fputc)(character, stream), result != EOF);
    return result;
}

INTERPOSE(int, vfprintf, FILE *stream, const char *format, va_list values)
{
    TIME("vfprintf", stream, NEXT(vfprintf)(stream, format, values), result);
    return result;
}

INTERPOSE(int, __vfprintf_chk, FILE *stream, int level, const char *format, va_list values)
{
    TIME("vfprintf", stream, NEXT(__vfprintf_chk)(stream, level, format, values), result);
    return result;
}

INTERPOSE(int, fprintf, FILE *stream, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    TIME("fprintf", stream, NEXT(vfprintf)(stream, format, values), result);
    va_end(values);
    return result;
}

INTERPOSE(int, __fprintf_chk, FILE *stream, int level, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    TIME("fprintf", stream, NEXT(__vfprintf_chk)(stream, level, format, values), result);
    va_end(values);
    return result;
}

INTERPOSE(int, fflush, FILE *stream)
{
    TIME("fflush", stream, NEXT(fflush)(stream), 0);
    return result;
}
