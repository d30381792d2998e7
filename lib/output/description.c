#include "lib/output/description.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/launcher.h"
#include "lib/base/machine.h"
#include "lib/base/message.h"
#include "lib/base/version.h"
#include "lib/core/blob.h"
#include "lib/core/process.h"
#include "lib/core/timebase.h"
#include "lib/format/encode.h"
#include "lib/output/lineage.h"

#define MOST_CPUS 8192
#define LONGEST_COMMAND ((size_t)64 * 1024)
#define NODES_FOLDER "/sys/devices/system/node"

static struct arena arena;

/* A set of CPUs or of NUMA nodes, laid out as the kernel has them. */
struct number_set {
    unsigned long words[MOST_CPUS / (8 * sizeof(long))];
};

static bool holds(const struct number_set *set, unsigned long number)
{
    const size_t bits = 8 * sizeof(long);
    return number < MOST_CPUS && (set->words[number / bits] >> number % bits & 1);
}

/* Ends a row whose value has been built in `value`, and empties that. */
static void add_row(struct buffer *rows, const char *key, struct buffer *value)
{
    encode_pair(rows, key, buffer_text(value));
    buffer_free(value);
}

static void format_ranges(struct buffer *text, const struct number_set *set)
{
    const char *separator = "";
    for (unsigned first = 0; first < MOST_CPUS; first++) {
        if (!holds(set, first))
            continue;
        unsigned last = first;
        while (holds(set, last + 1))
            last++;
        buffer_printf(text, first == last ? "%s%u" : "%s%u-%u", separator, first, last);
        separator = ",";
        first = last;
    }
}

static bool node_has_any(unsigned long node, const struct number_set *cpus)
{
    char path[128];
    struct buffer list = {0};
    snprintf(path, sizeof path, NODES_FOLDER "/node%lu/cpulist", node);
    buffer_append_file(&list, path, LONGEST_COMMAND);
    bool found = false;
    for (char *at = list.bytes; at && *at >= '0' && *at <= '9'; at += *at == ',') {
        unsigned long first = strtoul(at, &at, 10);
        unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        for (; first <= last && first < MOST_CPUS; first++)
            found |= holds(cpus, first);
    }
    buffer_free(&list);
    return found;
}

static struct number_set nodes_of(const struct number_set *cpus)
{
    const size_t bits = 8 * sizeof(long);
    struct number_set nodes = {{0}};
    DIR *listing = opendir(NODES_FOLDER);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, "node", 4) != 0)
            continue;
        unsigned long node = strtoul(entry->d_name + 4, NULL, 10);
        if (node < MOST_CPUS && node_has_any(node, cpus))
            nodes.words[node / bits] |= 1UL << node % bits;
    }
    if (listing)
        closedir(listing);
    return nodes;
}

static void format_memory_policy(struct buffer *text)
{
    static const char *const modes[] = {"default",    "preferred", "bind",
                                        "interleave", "local",     "preferred-many"};
    const unsigned mode_flags = 7U << 13;
    unsigned mode;
    struct number_set nodes = {{0}};
    if (syscall(SYS_get_mempolicy, &mode, nodes.words, 1024UL, NULL, 0UL) != 0)
        return;
    mode &= ~mode_flags;
    buffer_append_text(text, mode < LENGTH_OF(modes) ? modes[mode] : "other");
    if (memcmp(&nodes, &(struct number_set){{0}}, sizeof nodes) != 0)
        buffer_append_text(text, " ");
    format_ranges(text, &nodes);
}

static void append_quoted(struct buffer *text, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && word[strspn(word, plain)] == '\0') {
        buffer_append_text(text, word);
        return;
    }
    buffer_append_text(text, "'");
    for (; *word; word++)
        buffer_append(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_append_text(text, "'");
}

static void format_command(struct buffer *text)
{
    struct buffer words = {0};
    bool cut = !buffer_append_file(&words, "/proc/self/cmdline", LONGEST_COMMAND) && errno == EFBIG;
    for (size_t at = 0; at < words.size; at += strlen(words.bytes + at) + 1) {
        buffer_append_text(text, at ? " " : "");
        append_quoted(text, words.bytes + at);
    }
    buffer_append_text(text, cut ? " ..." : "");
    buffer_free(&words);
}

const char *program_name(void)
{
    static char name[NAME_MAX + 1];
    const char *given = program_invocation_short_name ? program_invocation_short_name : "";
    /* A leading dot would hide the folder, and a dash would make it an option. */
    given += strspn(given, ".-");
    snprintf(name, sizeof name, "%s", *given ? given : "program");
    make_printable(name);
    return name;
}

/* Of two with one name, the later counts. */
static void describe_parameters(struct buffer *rows)
{
    for (const char *pair = process_settings()->param, *next; *pair; pair = next) {
        int name_length = (int)strcspn(pair, "="), length = (int)strcspn(pair, ",");
        next = pair + length + (pair[length] == ',');
        struct buffer key = {0}, value = {0}, repeat = {0};
        buffer_printf(&key, "param.%.*s", name_length, pair);
        buffer_printf(&repeat, ",%.*s=", name_length, pair);
        if (!strstr(pair + length, buffer_text(&repeat))) {
            buffer_printf(&value, "%.*s", length - name_length - 1, pair + name_length + 1);
            add_row(rows, buffer_text(&key), &value);
        }
        buffer_free(&key);
        buffer_free(&repeat);
    }
}

static void describe_run(struct buffer *rows, const struct job_description *job)
{
    struct buffer value = {0};
    encode_pair(rows, "program", program_name());
    format_command(&value);
    add_row(rows, "command", &value);
    encode_pair(rows, "directory", process_start_directory());
    buffer_printf(&value, "%" PRIu64, timebase_started_ns());
    add_row(rows, "started_ns", &value);
    buffer_printf(&value, "%d", job->ranks);
    add_row(rows, "ranks", &value);
    if (job->mpi_version[0]) {
        encode_pair(rows, "mpi_version", job->mpi_version);
        encode_pair(rows, "mpi_library", job->mpi_library);
    }
    if (job->parent[0])
        encode_pair(rows, "parent", job->parent);
    if (launcher()->launch) {
        buffer_printf(&value, "%016" PRIx64, launcher()->launch);
        add_row(rows, "launch", &value);
    }
    encode_pair(rows, "profmpi_version", PROFMPI_VERSION);
    describe_parameters(rows);
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        char key[SETTING_NAME_SIZE];
        snprintf(key, sizeof key, "setting.%s", setting->name);
        setting_format(setting, process_settings(), &value);
        add_row(rows, key, &value);
    }
}

static void describe_process(struct buffer *rows)
{
    struct buffer value = {0};
    format_command(&value);
    add_row(rows, "command", &value);

    struct number_set cpus = {{0}};
    sched_getaffinity(getpid(), sizeof cpus, (cpu_set_t *)&cpus);
    struct number_set nodes = nodes_of(&cpus);
    format_ranges(&value, &cpus);
    add_row(rows, "cpus", &value);
    format_ranges(&value, &nodes);
    add_row(rows, "numa_nodes", &value);
    format_memory_policy(&value);
    add_row(rows, "memory_policy", &value);
    encode_pair(rows, "clock", timebase_uses_cycle_counter() ? "cycle counter" : "clock_gettime");
}

void record_identity(void)
{
    struct process_record *process = &database()->process;
    struct utsname system = {0};
    uname(&system);
    process->pid = (uint64_t)getpid();
    process->machine = machine_identity();
    process->birth = process_birth(process->pid);
    process->job = launcher()->job;
    process->host = arena_copy_text(&arena, system.nodename);
    process->program = arena_copy_text(&arena, program_name());
    process->place = arena_copy_text(&arena, process_settings()->dir);
    process->wants_run = lineage() == LINEAGE_STARTED;
    process->status = STATUS_RUNNING;
}

void record_job(const struct job_description *job)
{
    struct process_record *process = &database()->process;
    struct buffer rows = {0};
    process->rank = job->rank;
    process->ranks = job->ranks;
    describe_run(&rows, job);
    blob_update(&process->description, &arena, &rows);
    buffer_free(&rows);
}

void record_binding(void)
{
    struct buffer rows = {0};
    describe_process(&rows);
    blob_update(&database()->process.attributes, &arena, &rows);
    buffer_free(&rows);
}

void record_folder(const char *folder)
{
    database()->process.folder = *folder ? arena_copy_text(&arena, folder) : NULL;
    database()->folder_to_come = NULL;
}

void record_folder_to_come(const char *folder)
{
    database()->folder_to_come = arena_copy_text(&arena, folder);
}
