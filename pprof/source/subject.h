/* What `pprof source` is about: a program's database, and perhaps a run of that program. */
#ifndef PPROF_SOURCE_SUBJECT_H
#define PPROF_SOURCE_SUBJECT_H

#include "pprof/analysis/study.h"
#include "pprof/source/blocks.h"
#include "pprof/source/program.h"

/* Summed over the selected ranks and their threads. */
struct source_time {
    uint64_t calls;
    double exclusive_s, inclusive_s;
    bool is_known; /* some call of it was timed */
    bool is_throttled;
};

struct source_timer {
    const char *name;
    uint32_t routine; /* or NO_INDEX */
    struct source_time time;
};

/* Start with `study` set, and `has_run` if that is open. */
struct source_subject {
    struct study *study;
    bool has_run;
    bool is_of_run; /* the database is that of the measured build, so lines agree */
    const char *name;
    struct source_blocks blocks;
    struct program program;

    /* Empty without a run. */
    LIST(struct source_time) times;   /* of each routine */
    LIST(struct source_timer) timers; /* for each of the catalog's names */
    struct map call_times;            /* a caller and a callee, to the calls between them */
    struct map line_times;            /* a file and a line, to the MPI calls made there */
    double total_s;
};

/* Reads the files, or without any, what the run keeps or was made by. False, with an error, if
 * there is no database. Close the subject either way. */
bool source_subject_open(struct source_subject *subject, const struct words *files);
void source_subject_close(struct source_subject *subject);

enum text_state {
    TEXT_SAME,
    TEXT_CHANGED,
    TEXT_MISSING
};

/* Gives the text only if it is the one that was compiled. */
enum text_state source_subject_text(const struct source_subject *subject, uint32_t file,
                                    struct buffer *text);

/* Stores the database in the run, if its binaries have one. Adds the numbers of texts that are
 * stored and missing to the totals. Fails with errno set. */
bool source_pack(struct study *study, bool with_texts, struct pack_totals *totals);

#endif
