#include "pprof/convert/sorter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/util/folder.h"
#include "pprof/util/scratch.h"

#define MEMORY_BYTES (16 << 20)
#define PIECE_BYTES 32768

/* A stretch of the file. Each record in it follows its entry. */
struct sorted_run {
    off_t start, at, end;
    char *bytes;
    size_t capacity, used, filled;
    struct sort_entry entry; /* of the record before `used` */
};

static inline bool precedes(const struct sort_key *a, const struct sort_key *b)
{
    return a->major != b->major ? a->major < b->major : a->minor < b->minor;
}

static size_t end_of_ascent(const struct sort_entry *entries, size_t at, size_t count)
{
    while (++at < count && !precedes(&entries[at].key, &entries[at - 1].key))
        continue;
    return at < count ? at : count;
}

/* Merges the stretches that are in order already, which most input consists of. */
static void sort_entries(struct sorter *sorter)
{
    size_t count = sorter->entries.count;
    struct sort_entry *from = sorter->entries.items;
    if (end_of_ascent(from, 0, count) == count)
        return;
    struct sort_entry *to = allocate(sorter->entries.capacity, sizeof *to);
    for (size_t merges = 2; merges > 1;) {
        merges = 0;
        for (size_t out = 0; out < count; merges++) {
            size_t left = out, middle = end_of_ascent(from, left, count);
            size_t right = middle, end = end_of_ascent(from, middle, count);
            while (out < end) {
                bool takes_right =
                    left == middle || (right < end && precedes(&from[right].key, &from[left].key));
                to[out++] = from[takes_right ? right++ : left++];
            }
        }
        struct sort_entry *merged = to;
        to = from;
        from = merged;
    }
    sorter->entries.items = from;
    free(to);
}

static void spill(struct sorter *sorter)
{
    if (sorter->runs.count == 0 && (sorter->file = scratch_file()) < 0)
        sorter->error = errno;
    sort_entries(sorter);
    off_t start = sorter->runs.count ? sorter->runs.items[sorter->runs.count - 1].end : 0;
    struct sorted_run run = {.start = start, .end = start};
    struct buffer piece = {0};
    for (size_t i = 0; i < sorter->entries.count && !sorter->error; i++) {
        const struct sort_entry *entry = &sorter->entries.items[i];
        buffer_append(&piece, entry, sizeof *entry);
        buffer_append(&piece, sorter->bytes.bytes + entry->offset, entry->size);
        if (piece.failed)
            out_of_memory();
        if (piece.size < (size_t)8 * PIECE_BYTES && i + 1 < sorter->entries.count)
            continue;
        if (!write_all(sorter->file, piece.bytes, piece.size))
            sorter->error = errno;
        run.end += (off_t)piece.size;
        buffer_clear(&piece);
    }
    buffer_free(&piece);
    LIST_APPEND(sorter->runs, run);
    sorter->entries.count = 0;
    buffer_clear(&sorter->bytes);
}

void sorter_add(struct sorter *sorter, struct sort_key key, const void *bytes, size_t size)
{
    if (sorter->bytes.size + sorter->entries.count * sizeof(struct sort_entry) > MEMORY_BYTES)
        spill(sorter);
    LIST_APPEND(sorter->entries,
                (struct sort_entry){key, (uint32_t)sorter->bytes.size, (uint32_t)size});
    buffer_append(&sorter->bytes, bytes, size);
    if (sorter->bytes.failed)
        out_of_memory();
}

static bool have_bytes(struct sorter *sorter, struct sorted_run *run, size_t needed)
{
    if (run->filled - run->used >= needed)
        return true;
    run->bytes =
        reserve(run->bytes, &run->capacity, needed < PIECE_BYTES ? PIECE_BYTES : needed, 1);
    memmove(run->bytes, run->bytes + run->used, run->filled - run->used);
    run->filled -= run->used;
    run->used = 0;
    size_t room = run->capacity - run->filled, left = (size_t)(run->end - run->at);
    size_t size = room < left ? room : left;
    ssize_t got = read_at(sorter->file, run->bytes + run->filled, size, (uint64_t)run->at);
    if (got != (ssize_t)size) {
        sorter->error = got < 0 ? errno : EIO;
        return false;
    }
    run->filled += size;
    run->at += got;
    return run->filled >= needed;
}

static bool advance(struct sorter *sorter, struct sorted_run *run)
{
    if (!have_bytes(sorter, run, sizeof run->entry))
        return false;
    memcpy(&run->entry, run->bytes + run->used, sizeof run->entry);
    run->used += sizeof run->entry;
    if (!have_bytes(sorter, run, run->entry.size))
        return false;
    run->used += run->entry.size;
    return true;
}

static bool run_precedes(const struct sorter *sorter, uint32_t a, uint32_t b)
{
    const struct sorted_run *runs = sorter->runs.items;
    return a < b ? !precedes(&runs[b].entry.key, &runs[a].entry.key)
                 : precedes(&runs[a].entry.key, &runs[b].entry.key);
}

static void sift_down(struct sorter *sorter, size_t at)
{
    uint32_t *heap = sorter->heap.items;
    for (size_t child; (child = 2 * at + 1) < sorter->heap.count; at = child) {
        child +=
            child + 1 < sorter->heap.count && run_precedes(sorter, heap[child + 1], heap[child]);
        if (!run_precedes(sorter, heap[child], heap[at]))
            break;
        uint32_t run = heap[at];
        heap[at] = heap[child];
        heap[child] = run;
    }
}

void sorter_rewind(struct sorter *sorter)
{
    sorter->next = sorter->heap.count = 0;
    if (sorter->runs.count && sorter->entries.count)
        spill(sorter);
    sort_entries(sorter);
    for (size_t i = 0; i < sorter->runs.count && !sorter->error; i++) {
        struct sorted_run *run = &sorter->runs.items[i];
        run->at = run->start;
        run->used = run->filled = 0;
        if (advance(sorter, run))
            LIST_APPEND(sorter->heap, (uint32_t)i);
    }
    for (size_t i = sorter->heap.count / 2; i-- > 0;)
        sift_down(sorter, i);
}

bool sorter_next(struct sorter *sorter, struct sort_key *key, struct cursor *record)
{
    const struct sort_entry *entry;
    const char *bytes;
    if (sorter->next < sorter->entries.count) {
        entry = &sorter->entries.items[sorter->next++];
        bytes = buffer_text(&sorter->bytes) + entry->offset;
    } else {
        if (sorter->heap.count && sorter->next++ > 0) {
            if (!advance(sorter, &sorter->runs.items[sorter->heap.items[0]]))
                sorter->heap.items[0] = sorter->heap.items[--sorter->heap.count];
            sift_down(sorter, 0);
        }
        if (sorter->heap.count == 0)
            return false;
        const struct sorted_run *run = &sorter->runs.items[sorter->heap.items[0]];
        entry = &run->entry;
        bytes = run->bytes + run->used - entry->size;
    }
    *key = entry->key;
    *record = (struct cursor){.at = (const unsigned char *)bytes,
                              .end = (const unsigned char *)bytes + entry->size};
    return true;
}

int sorter_clear(struct sorter *sorter)
{
    int error = sorter->error;
    if (sorter->runs.count && sorter->file >= 0)
        close(sorter->file);
    for (size_t i = 0; i < sorter->runs.count; i++)
        free(sorter->runs.items[i].bytes);
    free(sorter->runs.items);
    free(sorter->heap.items);
    free(sorter->entries.items);
    buffer_free(&sorter->bytes);
    *sorter = (struct sorter){0};
    return error;
}
