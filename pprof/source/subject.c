#include "pprof/source/subject.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "pprof/analysis/pass.h"
#include "pprof/model/functions.h"
#include "pprof/source/format.h"
#include "pprof/util/folder.h"
#include "pprof/util/units.h"

#define LARGEST_TEXT ((size_t)256 << 20)
#define REMEDY "compile with `profcc --source`, and without --no-database"

static const char *stored_path(struct study *study)
{
    return folder_join(study->run.folder, SOURCE_RUN_FILE, &study->pool);
}

static bool is_native(const struct run *run)
{
    return !run_is_imported(run) && !run_is_converted(run);
}

/* Returns NULL, or what is wrong with the file at its recorded path. */
static const char *read_module(struct source_subject *subject, const struct module_identity *module)
{
    struct study *study = subject->study;
    if (source_blocks_read(&subject->blocks, module->path, module, study->messages) >= 0)
        return NULL;
    const char *problem = errno == ESTALE ? "was rebuilt after the run" : "is missing";
    const struct words *folders = &study->query->symbol_folders;
    for (size_t i = 0; i < folders->list.count; i++) {
        const char *path =
            folder_join(folders->list.items[i], base_name(module->path), &study->pool);
        if (source_blocks_read(&subject->blocks, path, module, study->messages) >= 0)
            return NULL;
    }
    return problem;
}

static bool has_timed_functions(const struct catalog *catalog, const struct module_identity *module)
{
    for (size_t i = 0; i < catalog->functions.count; i++) {
        const char *library = ((struct function_info *)map_value(&catalog->functions, i))->library;
        /* The loader's name for a library may lack the last parts of its version. */
        if (*library && strncmp(base_name(module->path), library, strlen(library)) == 0)
            return true;
    }
    return false;
}

/* Returns why a binary with timed functions could not be read, or NULL. */
static const char *read_modules(struct source_subject *subject)
{
    struct study *study = subject->study;
    const struct catalog *catalog = &study->run.catalog;
    const char *first_problem = NULL;
    study_read_remaining(study);
    for (size_t i = 0; i < catalog->modules.count; i++) {
        const struct module_identity *module = map_value(&catalog->modules, i);
        const char *problem = read_module(subject, module);
        if (problem && !first_problem && has_timed_functions(catalog, module))
            first_problem =
                pool_printf(&study->pool, "%s %s; name the measured binary's folder with --symbols",
                            module->path, problem);
    }
    return first_problem;
}

/* Readers see the old file or the new one, never a part. */
static bool store(struct source_subject *subject)
{
    struct study *study = subject->study;
    struct buffer content = {0};
    struct stat run;
    source_blocks_encode(&subject->blocks, &content);
    if (content.failed)
        out_of_memory();
    char *draft = pool_printf(&study->pool, "%s/.source-XXXXXX", study->run.folder);
    int file = mkstemp(draft);
    bool stored = file >= 0 && write_all(file, content.bytes, content.size) &&
                  stat(study->run.folder, &run) == 0;
    if (stored)
        fchmod(file, run.st_mode & 0666);
    stored = file >= 0 && close(file) == 0 && stored && rename(draft, stored_path(study)) == 0;
    int error = errno;
    if (!stored && file >= 0)
        unlink(draft);
    buffer_free(&content);
    errno = error;
    return stored;
}

static void merge_units(struct source_subject *subject)
{
    const struct map *units = &subject->blocks.units;
    size_t malformed = 0;
    for (size_t i = 0; i < units->count; i++) {
        const unsigned char *records = map_key(units, i);
        malformed += program_add_unit(
            &subject->program,
            (struct cursor){.at = records, .end = records + units->entries[i].size});
    }
    if (malformed)
        messages_add(subject->study->messages, SEVERITY_DAMAGE,
                     "the program database has %zu malformed record%s", malformed,
                     plural(malformed));
    program_link(&subject->program);
}

static long read_stored(struct source_subject *subject)
{
    struct study *study = subject->study;
    return source_blocks_read(&subject->blocks, stored_path(study), NULL, study->messages);
}

static bool read_run(struct source_subject *subject)
{
    struct study *study = subject->study;
    bool was_stored = read_stored(subject) > 0;
    size_t stored = subject->blocks.units.count;
    const char *problem = read_modules(subject);
    if (subject->blocks.units.count == 0 && problem)
        return FAIL(study->messages, "%s, or name a program to read", problem);
    if (subject->blocks.units.count == 0)
        return FAIL(study->messages, "the program of %s has no program database; " REMEDY,
                    study->run.folder);
    if (problem && !was_stored)
        messages_add(study->messages, SEVERITY_WARNING, "%s", problem);
    /* The next build would take it away. */
    if (subject->blocks.units.count > stored && !problem && is_native(&study->run))
        store(subject);
    return true;
}

static void warn_if_of_other_builds(struct source_subject *subject)
{
    struct messages ignored = {0}, *messages = subject->study->messages;
    struct source_subject measured = {.study = subject->study};
    subject->study->messages = &ignored;
    read_stored(&measured);
    read_modules(&measured);
    subject->study->messages = messages;
    const struct map *named = &subject->blocks.units;
    bool differs = false;
    for (size_t i = 0; i < named->count; i++)
        differs |=
            map_find(&measured.blocks.units, map_key(named, i), named->entries[i].size) == NO_INDEX;
    subject->is_of_run = !differs;
    if (differs)
        messages_add(messages, SEVERITY_NOTE,
                     "%s may be of another build than %s, so times are matched by name alone, and "
                     "templates and lambdas get none",
                     subject->study->run.folder, subject->name);
    source_blocks_free(&measured.blocks);
    messages_clear(&ignored);
}

static bool read_files(struct source_subject *subject, const struct words *files)
{
    struct messages *messages = subject->study->messages;
    for (size_t i = 0; i < files->list.count; i++) {
        const char *path = files->list.items[i];
        long found = source_blocks_read(&subject->blocks, path, NULL, messages);
        if (found < 0)
            return FAIL(messages, "cannot read %s: %s", path,
                        errno == EINVAL ? "it is not a regular file" : strerror(errno));
        if (found == 0)
            messages_add(messages, SEVERITY_WARNING, "%s has no program database", path);
    }
    const struct map *damage = &messages->texts[SEVERITY_DAMAGE];
    if (subject->blocks.units.count == 0 && damage->count)
        return FAIL(messages, "%s", (const char *)map_key(damage, damage->count - 1));
    if (subject->blocks.units.count == 0)
        return FAIL(messages, "%s has no program database; " REMEDY ", and name the program",
                    files->list.count == 1 ? files->list.items[0] : "each of these files");
    if (subject->has_run)
        warn_if_of_other_builds(subject);
    return true;
}

bool source_subject_open(struct source_subject *subject, const struct words *files)
{
    struct program *program = &subject->program;
    program_init(program);
    subject->name = files->list.count ? base_name(files->list.items[0]) : subject->study->run.name;
    subject->is_of_run = files->list.count == 0;
    if (!(files->list.count ? read_files(subject, files) : read_run(subject)))
        return false;
    merge_units(subject);
    for (size_t i = 0; i < program->files.count; i++)
        if (program_file(program, i)->has_versions)
            messages_add(subject->study->messages, SEVERITY_WARNING,
                         "%s changed between the compilations that read it, so its routines may "
                         "appear twice; rebuild the program",
                         program_file(program, i)->path);
    return true;
}

void source_subject_close(struct source_subject *subject)
{
    source_blocks_free(&subject->blocks);
    program_free(&subject->program);
    map_clear(&subject->call_times);
    map_clear(&subject->line_times);
    free(subject->times.items);
    free(subject->timers.items);
}

/* The hash also keeps a database from elsewhere from drawing this host's files into a page. */
static enum text_state read_text(const char *path, uint64_t hash, struct buffer *text)
{
    struct stat status;
    buffer_clear(text);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (status.st_size > 0 && !buffer_append_file(text, path, LARGEST_TEXT)))
        return TEXT_MISSING;
    if (hash_bytes(buffer_text(text), text->size) == hash)
        return TEXT_SAME;
    buffer_clear(text);
    return TEXT_CHANGED;
}

enum text_state source_subject_text(const struct source_subject *subject, uint32_t file,
                                    struct buffer *text)
{
    const struct source_file *wanted = program_file(&subject->program, file);
    uint32_t stored = index_recall(&subject->blocks.text_by_hash, wanted->hash);
    if (stored != NO_INDEX) {
        const struct map_entry *entry = &subject->blocks.texts.entries[stored];
        buffer_clear(text);
        buffer_append(text, entry->key, entry->size);
        return TEXT_SAME;
    }
    enum text_state state = read_text(wanted->path, wanted->hash, text);
    const struct words *folders = &subject->study->query->symbol_folders;
    char path[PATH_MAX];
    for (size_t i = 0; state != TEXT_SAME && i < folders->list.count; i++)
        for (const char *tail = wanted->path; (tail = strchr(tail, '/'));)
            if (join_path(path, folders->list.items[i], ++tail) &&
                read_text(path, wanted->hash, text) == TEXT_SAME)
                return TEXT_SAME;
    return state;
}

bool source_pack(struct study *study, bool with_texts, struct pack_totals *totals)
{
    if (study->run.catalog.functions.count == 0)
        return true;
    struct source_subject subject = {.study = study, .has_run = true};
    struct buffer text = {0};
    program_init(&subject.program);
    read_stored(&subject);
    size_t stored = subject.blocks.units.count + subject.blocks.texts.count;
    read_modules(&subject);
    if (with_texts)
        merge_units(&subject);
    for (uint32_t file = 0; file < subject.program.files.count; file++) {
        if (source_subject_text(&subject, file, &text) == TEXT_SAME)
            source_blocks_add_text(&subject.blocks, buffer_text(&text), text.size);
        else
            totals->missing_sources++;
    }
    totals->sources += subject.blocks.texts.count;
    bool packed =
        subject.blocks.units.count + subject.blocks.texts.count == stored || store(&subject);
    int error = errno;
    buffer_free(&text);
    source_subject_close(&subject);
    errno = error;
    return packed;
}
