/* What the process that runs libotf2 tells pprof. Damaged files can crash that library or send it
 * into a loop, so pprof itself never calls it on them, and trusts nothing that comes this way. */
#ifndef PPROF_CONVERT_RELAY_H
#define PPROF_CONVERT_RELAY_H

#include "pprof/convert/builder.h"

enum relay_type {
    RELAY_JOB,          /* numbers: ranks, and 1 if we wrote the archive */
    RELAY_REGION,       /* texts: name, group. Entries and exits give its place as their node. */
    RELAY_COMMUNICATOR, /* numbers: size, remote size, 1 if each rank has its own; text: name */
    RELAY_THREAD,       /* numbers: rank, thread, place among all threads; texts: host, name */
    RELAY_EVENT,        /* with its text. The request is any number that names it, or 0. */
    RELAY_SIGN_OF_LIFE, /* an event of which only the time matters */
    RELAY_COLLECTIVE_BEGUN,
    RELAY_COLLECTIVE_DONE, /* describes the operation that its request began */
    RELAY_THREAD_END,      /* text: why the rest is lost, or empty */
    RELAY_MESSAGE,         /* number: its severity */
    RELAY_FACT,            /* texts: key, value */
    RELAY_END,
};

/* Its texts follow it, each with a NUL. */
struct relay {
    uint32_t type, text_size;
    union {
        struct event event;
        uint64_t numbers[3];
    };
};

#define LONGEST_RELAYED_TEXT (1 << 20)

/* The sending side, for a process that does nothing else. */
void relay_start(int file);
void relay_send(struct relay *relay, const char *text, const char *second_text);
void relay_message(enum severity severity, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Both send what is waiting. Signal handlers may call them. */
void relay_flush(void);
_Noreturn void relay_exit(void);

/* Sends an archive's threads from that place on, and its definitions if the place is 0. */
void otf2_relay(const char *path, uint64_t first_thread);

#endif
