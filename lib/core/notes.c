#include "lib/core/notes.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/message.h"
#include "lib/core/blob.h"
#include "lib/core/threads.h"

#define MOST_NOTES 32
#define FULL_BOARD ((size_t)16 * 1024)

/* Recursive, for a signal handler that interrupts us and calls exit. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
/* Static, so that a lack of memory can be reported. */
static char notes[MOST_NOTES][MESSAGE_SIZE];
static size_t note_count, printed_count;

static struct {
    bool released;
    int rank;
    int ranks;
    char board[PATH_MAX];
} job;

/* The rank of the board's first line with this text; -1 if there is none, INT_MAX if it is full. */
static long first_to_post(const char *text)
{
    struct buffer board = PAGED_BUFFER;
    long rank = -1;
    bool full = !buffer_append_file(&board, job.board, FULL_BOARD) && errno == EFBIG;
    for (const char *line = buffer_text(&board); rank < 0 && (line = strstr(line, "rank "));) {
        char *rest;
        long poster = strtol(line + strlen("rank "), &rest, 10);
        line = strchrnul(rest, '\n');
        if ((size_t)(line - rest) == strlen(text) + 2 && strncmp(rest + 2, text, strlen(text)) == 0)
            rank = poster;
    }
    buffer_free(&board);
    return rank < 0 && full ? INT_MAX : rank;
}

/* Appending and reading back needs no file lock, which network file systems may lack. */
static bool is_ours_to_print(const char *text)
{
    if (job.ranks <= 1 || !job.board[0])
        return job.rank == 0;
    if (first_to_post(text) >= 0)
        return false;
    char line[MESSAGE_SIZE + 32];
    int length = snprintf(line, sizeof line, "rank %d: %s\n", job.rank, text);
    if (!write_file_at(job.board, O_APPEND, 0, line, (size_t)length))
        return job.rank == 0;
    long first = first_to_post(text);
    return first == job.rank || first < 0;
}

static void print_waiting_notes(void)
{
    if (!job.released && launcher()->ranks > 1)
        return;
    for (; printed_count < note_count; printed_count++) {
        const char *text = notes[printed_count];
        if (!is_ours_to_print(text))
            continue;
        if (job.rank == 0)
            message("%s", text);
        else
            message("rank %d: %s", job.rank, text);
    }
}

static void record(const char *text)
{
    static struct arena arena;
    static struct blob *last;
    if (strcmp(text, OUT_OF_MEMORY_NOTE) == 0)
        return;
    struct blob *blob =
        blob_copy(&arena, &(struct buffer){.bytes = (char *)text, .size = strlen(text)});
    if (blob) {
        *(last ? &last->next : &database()->notes) = blob;
        last = blob;
    }
}

static void keep(const char *text)
{
    for (size_t i = 0; i < note_count; i++)
        if (strcmp(notes[i], text) == 0)
            return;
    if (note_count == MOST_NOTES)
        return;
    if (note_count == MOST_NOTES - 1)
        text = "there are more warnings, which are left out";
    memcpy(notes[note_count++], text, strlen(text) + 1);
    record(text);
    print_waiting_notes();
}

void note(const char *format, ...)
{
    struct aside aside = step_aside();
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    make_printable(text);
    pthread_mutex_lock(&lock);
    keep(text);
    pthread_mutex_unlock(&lock);
    step_back(aside);
}

void note_out_of_memory(void)
{
    database()->ran_out_of_memory = true;
    note(OUT_OF_MEMORY_NOTE);
}

void notes_release(const char *run_folder, int rank, int ranks)
{
    pthread_mutex_lock(&lock);
    job.released = true;
    job.rank = rank;
    job.ranks = ranks;
    if (!run_folder || !join_path(job.board, run_folder, BOARD_FILE))
        job.board[0] = '\0';
    print_waiting_notes();
    pthread_mutex_unlock(&lock);
}
