#include "pprof/convert/relay.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/base/files.h"

#define BATCH_BYTES 65536
/* Of processor time, with nothing to send. */
#define PATIENCE_S 20

static struct {
    int file;
    volatile size_t size;
    char bytes[BATCH_BYTES + sizeof(struct relay) + (size_t)2 * (LONGEST_RELAYED_TEXT + 1)];
} batch;

void relay_flush(void)
{
    size_t size = batch.size;
    batch.size = 0;
    if (!write_all(batch.file, batch.bytes, size))
        _exit(1);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = PATIENCE_S}, NULL);
}

_Noreturn void relay_exit(void)
{
    relay_flush();
    _exit(0);
}

static void give_up(int signal)
{
    (void)signal;
    relay_exit();
}

void relay_start(int file)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF};
    batch.file = file;
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = give_up}, NULL);
    relay_flush();
}

static size_t put_text(size_t at, const char *text)
{
    if (!text)
        return at;
    size_t size = strnlen(text, LONGEST_RELAYED_TEXT);
    memcpy(batch.bytes + at, text, size);
    batch.bytes[at + size] = '\0';
    return at + size + 1;
}

void relay_send(struct relay *relay, const char *text, const char *second_text)
{
    size_t start = batch.size + sizeof *relay, end = put_text(put_text(start, text), second_text);
    relay->text_size = (uint32_t)(end - start);
    memcpy(batch.bytes + batch.size, relay, sizeof *relay);
    batch.size = end;
    if (end >= BATCH_BYTES)
        relay_flush();
}

void relay_message(enum severity severity, const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    relay_send(&(struct relay){.type = RELAY_MESSAGE, .numbers = {severity}}, text, NULL);
}
