#include "test/fuzz/support/fuzz.h"

#include <fcntl.h>
#include <ftw.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/util/memory.h"

#define PIECE_END "\f\f\f\f"
#define MOST_WORDS 16
#define GUARD_BYTES 128

/* pprof's main(), which the build renames. */
int pprof_main(int argc, char **argv);

static char scratch[PATH_MAX];

void *__real_pool_allocate(struct pool *pool, size_t count, size_t size);

/* A pool is one block to ASan, so the linker sends its users here for a guard after each piece. */
void *__wrap_pool_allocate(struct pool *pool, size_t count, size_t size)
{
    REQUIRE(size == 0 || count < SIZE_MAX / 4 / size);
    char *memory = __real_pool_allocate(pool, count * size + GUARD_BYTES, 1);
    ASAN_POISON_MEMORY_REGION(memory + count * size, GUARD_BYTES);
    return memory;
}

_Noreturn void fuzz_fail(const char *condition, const char *file, int line)
{
    dprintf(STDERR_FILENO, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

unsigned fuzz_take_choice(struct cursor *input)
{
    return cursor_left(input) ? *input->at++ : 0;
}

struct cursor fuzz_take_piece(struct cursor *input)
{
    const unsigned char *end = memmem(input->at, cursor_left(input), PIECE_END, strlen(PIECE_END));
    struct cursor piece = {.at = input->at, .end = end ? end : input->end};
    input->at = end ? end + strlen(PIECE_END) : input->end;
    return piece;
}

static int remove_below_top(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type;
    return walk->level ? remove(path) : 0;
}

static void remove_scratch(void)
{
    rmdir(fuzz_new_folder());
}

const char *fuzz_new_folder(void)
{
    if (!*scratch) {
        const char *above = getenv("TMPDIR");
        REQUIRE(join_path(scratch, above ? above : "/tmp", "profmpi-fuzz-XXXXXX"));
        REQUIRE(mkdtemp(scratch));
        atexit(remove_scratch);
    }
    REQUIRE(nftw(scratch, remove_below_top, 8, FTW_DEPTH | FTW_PHYS) == 0);
    return scratch;
}

const char *fuzz_write(const char *name, const void *bytes, size_t size)
{
    static char path[PATH_MAX];
    REQUIRE(join_path(path, scratch, name));
    if (strchr(name, '/')) {
        char *slash = strrchr(path, '/');
        *slash = '\0';
        REQUIRE(make_folders(path));
        *slash = '/';
    }
    REQUIRE(write_file_at(path, O_TRUNC, 0, bytes, size));
    return path;
}

void fuzz_append_chunk(struct buffer *file, enum chunk_kind kind, uint32_t rank,
                       struct cursor payload)
{
    struct buffer copy = {0};
    buffer_append(&copy, payload.at, cursor_left(&payload));
    chunk_append(file, (struct chunk_header){.kind = kind, .rank = rank, .thread = CHUNK_ALL},
                 &copy);
    buffer_free(&copy);
}

void fuzz_run_pprof(const char *words)
{
    static FILE *nowhere;
    if (!nowhere)
        REQUIRE(nowhere = fopen("/dev/null", "w"));
    struct pool pool = {0};
    char *arguments[MOST_WORDS + 2] = {0}, *rest = pool_printf(&pool, "pprof %s", words);
    int count = 0;
    for (char *word; count < MOST_WORDS && (word = strtok_r(rest, " ", &rest));)
        arguments[count++] =
            strcmp(word, "OUTPUT") == 0 ? pool_printf(&pool, "%s/output", scratch) : word;
    arguments[count++] = scratch;

    /* The sanitizers and libFuzzer keep their own ways to standard error. */
    FILE *output = stdout, *errors = stderr;
    stdout = stderr = nowhere;
    int status = pprof_main(count, arguments);
    stdout = output;
    stderr = errors;
    REQUIRE(status == 0 || status == 2);
    pool_free(&pool);
}

void fuzz_run_report(unsigned report, unsigned format)
{
    static const char *const reports[] = {
        "",
        "-a",
        "-s -v",
        "-l",
        "flat",
        "flat --total --names merged",
        "flat --by rank --names short --group -MPI",
        "callpath",
        "callpath --invert",
        "callpath --total --subtree step",
        "summary",
        "nodes",
        "nodes --by host",
        "mpi",
        "mpi --sites --total",
        "comm",
        "comm --by host",
        "comm --by size",
        "comm --by tag",
        "comm --by comm",
        "io",
        "efficiency",
        "info",
        "pack",
        "groups",
        "phases",
        "events",
        "events --total",
        "export --to tau -o OUTPUT",
        "export --to folded -o OUTPUT",
        "export --to callgrind -o OUTPUT",
    };
    static const char *const formats[] = {"", " --format csv", " --format json"};
    const char *chosen = reports[report % COUNT_OF(reports)];
    char words[128];
    snprintf(words, sizeof words, "%s%s", chosen,
             strstr(chosen, "OUTPUT") ? "" : formats[format % COUNT_OF(formats)]);
    fuzz_run_pprof(words);
}
