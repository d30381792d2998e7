#include "pprof/sample/code_sums.h"

#include <stdlib.h>

static struct code_sum *sum_of(struct code_sums *sums, const struct call *call)
{
    bool has_line = sums->by_line && call->frame;
    struct code_sum fresh = {.function = call->function,
                             .module = call->module,
                             .file = has_line ? call->frame->file : "",
                             .line = has_line ? call->frame->line : 0};
    const char *const texts[] = {fresh.function, fresh.module, fresh.file};
    buffer_clear(&sums->key);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_append(&sums->key, texts[i], strlen(texts[i]) + 1);
    buffer_append(&sums->key, &fresh.line, sizeof fresh.line);
    if (sums->key.failed)
        out_of_memory();
    sums->rows.value_size = sizeof fresh;
    struct code_sum *sum = map_get(&sums->rows, sums->key.bytes, sums->key.size);
    if (!sum->function)
        *sum = fresh;
    return sum;
}

void code_sums_add(struct code_sums *sums, const struct spot *spot)
{
    sums->spots++;
    weight_add(&sums->total, spot->weight);
    for (size_t i = 0; i < spot->call_count; i++) {
        struct code_sum *sum = sum_of(sums, &spot->calls[i]);
        if (sum->last_spot != sums->spots)
            weight_add(&sum->inclusive, spot->weight);
        if (i + 1 == spot->call_count)
            weight_add(&sum->exclusive, spot->weight);
        sum->last_spot = sums->spots;
    }
}

void code_sums_clear(struct code_sums *sums)
{
    map_clear(&sums->rows);
    buffer_free(&sums->key);
    *sums = (struct code_sums){.by_line = sums->by_line};
}
