#include "pprof/sample/sources.h"

#include <stdlib.h>

#include "pprof/analysis/runtimes.h"
#include "pprof/symbols/source_text.h"

#define TAB_WIDTH 8
#define LONGEST_LINE 400
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source_file {
    LIST(const char *) lines;
};

static const char *plain_line(const char *start, size_t length, struct pool *pool)
{
    char line[LONGEST_LINE + TAB_WIDTH];
    size_t size = 0;
    for (size_t i = 0; i < length && size < LONGEST_LINE; i++) {
        line[size++] = (char)(start[i] == '\t' ? ' ' : start[i]);
        while (start[i] == '\t' && size % TAB_WIDTH)
            line[size++] = ' ';
    }
    return pool_copy(pool, line, size);
}

static void split(struct source_file *file, const char *text, struct pool *pool)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        LIST_APPEND(file->lines, plain_line(text, length, pool));
        text += length + (text[length] != '\0') + (strncmp(text + length, "\r\n", 2) == 0);
    }
}

static uint64_t built_at(const struct catalog *catalog, const char *path)
{
    for (size_t i = 0; i < catalog->modules.count; i++) {
        const struct module_identity *module = map_value(&catalog->modules, i);
        if (module->modified_ns && strcmp(module->path, path) == 0)
            return module->modified_ns;
    }
    return UINT64_MAX;
}

static void load(struct sources *sources, struct source_file *file, const char *path,
                 const char *module)
{
    struct study *study = sources->study;
    struct buffer text = {0};
    uint64_t modified;
    if (source_text_read(study->run.store, path, &text, &modified)) {
        split(file, buffer_text(&text), &sources->pool);
        if (modified > built_at(&study->run.catalog, module) && is_worth_a_note(path))
            messages_add(study->messages, SEVERITY_WARNING,
                         "%s has changed since the program was built, so its lines may have moved",
                         path);
    } else if (is_worth_a_note(module)) {
        messages_add(study->messages, SEVERITY_NOTE,
                     "cannot read %s; `pprof pack --sources` on the host that has it stores it in "
                     "the run",
                     path);
    }
    buffer_free(&text);
}

const char *sources_line(struct sources *sources, const char *file, unsigned line,
                         const char *module)
{
    if (!line)
        return NULL;
    size_t known = sources->files.count;
    sources->files.value_size = sizeof(struct source_file);
    struct source_file *source = map_get(&sources->files, file, strlen(file));
    if (sources->files.count > known)
        load(sources, source, file, module);
    return line <= source->lines.count ? source->lines.items[line - 1] : NULL;
}

void sources_free(struct sources *sources)
{
    for (size_t i = 0; i < sources->files.count; i++)
        free(((struct source_file *)map_value(&sources->files, i))->lines.items);
    map_clear(&sources->files);
    pool_free(&sources->pool);
}
