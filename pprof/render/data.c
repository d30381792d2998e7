#include "pprof/render/data.h"

#include <inttypes.h>
#include <stdlib.h>

void data_append_number(struct buffer *out, const struct cell *cell)
{
    char text[32];
    if (cell->kind == CELL_COUNT) {
        snprintf(text, sizeof text, "%" PRIu64, cell->count);
    } else if (cell->kind == CELL_INTEGER) {
        snprintf(text, sizeof text, "%" PRId64, cell->integer);
    } else {
        snprintf(text, sizeof text, "%.15g", cell->real);
        if (strtod(text, NULL) != cell->real)
            snprintf(text, sizeof text, "%.17g", cell->real);
    }
    buffer_append_text(out, text);
}

struct path_speller path_speller_for_text(const struct table *table)
{
    return (struct path_speller){.separator = table->upward_paths ? " <= " : " => ",
                                 .append_name = buffer_append_text};
}

const char *path_spell(struct path_speller *speller, const struct path *path)
{
    struct path_step *steps = LIST_RESERVE(speller->steps, path->depth + 1);
    const struct path *shared = path;
    while (shared &&
           (shared->depth >= speller->steps.count || steps[shared->depth].path != shared)) {
        steps[shared->depth].path = shared;
        shared = shared->parent;
    }
    speller->steps.count = path->depth + 1;
    speller->text.size = shared ? steps[shared->depth].end : 0;
    if (speller->text.bytes)
        speller->text.bytes[speller->text.size] = '\0';

    for (size_t depth = shared ? shared->depth + 1 : 0; depth <= path->depth; depth++) {
        buffer_append_text(&speller->text, depth ? speller->separator : "");
        speller->append_name(&speller->text, steps[depth].path->name);
        steps[depth].end = speller->text.size;
    }
    if (speller->text.failed)
        out_of_memory();
    return buffer_text(&speller->text);
}

void path_speller_free(struct path_speller *speller)
{
    buffer_free(&speller->text);
    free(speller->steps.items);
}
