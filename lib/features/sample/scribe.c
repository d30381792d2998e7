#include "lib/features/sample/scribe.h"

#include <unistd.h>

#include "lib/base/files.h"
#include "lib/core/process.h"
#include "lib/format/numbers.h"
#include "lib/output/keeper.h"
#include "lib/output/streams.h"

/* Most threads of a program that has many never fill the first. */
#define FIRST_BLOCK ((size_t)24 * 1024)
#define LATER_BLOCKS ((size_t)96 * 1024)
#define STREAMS_THAT_START_LARGE 4
/* Any record but for its stack and texts, with the thread's and the losses' before it. */
#define LARGEST_RECORD 768
#define LARGEST_FRAME 15
#define USUAL_MODULES 2048

static _Atomic uint64_t total_size;

bool scribe_open(struct scribe *scribe, bool may_flush)
{
    static _Atomic uint32_t count;
    scribe->number = count++;
    scribe->may_flush = may_flush;
    scribe->wants_spare = !may_flush && scribe->number < STREAMS_THAT_START_LARGE;
    scribe->block = stream_open(CHUNK_SAMPLES, scribe->number,
                                may_flush || scribe->wants_spare ? LATER_BLOCKS : FIRST_BLOCK);
    return scribe->block != NULL;
}

static void flush(struct stream *block)
{
    total_size += block->used;
    stream_flush(block);
}

void scribe_tend(struct scribe *scribe)
{
    struct stream *full = scribe->full;
    if (full) {
        flush(full);
        scribe->full = NULL;
    } else if (!scribe->wants_spare) {
        return;
    }
    scribe->wants_spare = false;
    scribe->spare = full && full->capacity == LATER_BLOCKS
                        ? full
                        : stream_open(CHUNK_SAMPLES, scribe->number, LATER_BLOCKS);
}

uint64_t scribes_total_size(void)
{
    return total_size;
}

static bool change_block(struct scribe *scribe, uint64_t tick)
{
    struct stream *full = scribe->block;
    if (scribe->may_flush) {
        flush(full);
    } else {
        struct stream *spare = atomic_exchange(&scribe->spare, NULL);
        if (!spare)
            return false;
        spare->sequence = full->sequence + 1;
        spare->first_tick = tick;
        scribe->block = spare;
        scribe->full = full;
        keeper_wake();
    }
    scribe->state = (struct block_state){0};
    for (unsigned i = 0; i < scribe->walk.module_count; i++)
        scribe->walk.modules[i].number = 0;
    return true;
}

static unsigned char *put_int(unsigned char *at, uint64_t difference)
{
    return put_uint(at, folded((int64_t)difference));
}

static unsigned char *put_bytes(unsigned char *at, const void *bytes, size_t size)
{
    return mempcpy(put_uint(at, size), bytes, size);
}

static unsigned char *put_code(struct scribe *scribe, enum sample_code code, uint64_t tick)
{
    unsigned char *at =
        put_int(put_uint(stream_end(scribe->block), code), tick - scribe->state.tick);
    scribe->state.tick = tick;
    return at;
}

static void put_thread(struct scribe *scribe, uint64_t tick)
{
    const struct sampled_thread *thread = scribe->thread;
    unsigned char *at = put_uint(put_code(scribe, CODE_THREAD, tick), thread->serial);
    at = put_bytes(put_uint(at, thread->number), thread->name,
                   strnlen(thread->name, sizeof thread->name));
    stream_commit(scribe->block, put_uint(put_uint(at, thread->stack_start), thread->stack_size));
    scribe->state.has_thread = true;
}

/* Also writes what must come first. */
static bool make_room(struct scribe *scribe, uint64_t tick, size_t more)
{
    struct stream *block = scribe->block;
    if (block->capacity == FIRST_BLOCK && stream_room(block) < FIRST_BLOCK * 7 / 8 &&
        !scribe->spare && !scribe->wants_spare) {
        scribe->wants_spare = true;
        keeper_wake();
    }
    if (stream_room(block) < LARGEST_RECORD + more && !change_block(scribe, tick))
        return false;
    if (scribe->thread && !scribe->state.has_thread)
        put_thread(scribe, tick);
    for (unsigned loss = 0; loss < LOSS_COUNT; loss++) {
        if (scribe->losses[loss])
            stream_commit(scribe->block, put_uint(put_uint(put_code(scribe, CODE_LOSS, tick), loss),
                                                  scribe->losses[loss]));
        scribe->losses[loss] = 0;
    }
    return true;
}

void scribe_catch_up(struct scribe *scribe, uint64_t tick)
{
    make_room(scribe, tick, 0);
}

void scribe_set_thread(struct scribe *scribe, uint64_t tick, const struct sampled_thread *thread)
{
    if (!thread && make_room(scribe, tick, 0))
        stream_commit(scribe->block, put_code(scribe, CODE_THREAD_ENDS, tick));
    scribe->thread = thread;
    scribe->state.has_thread = false;
    if (thread)
        make_room(scribe, tick, 0);
}

static void find_file(char path[PATH_MAX], const struct dl_phdr_info *module)
{
    const char *name = module->dlpi_name, *folder = process_start_directory();
    if (loaded_mapped_file(module, path))
        return;
    ssize_t size = *name ? 0 : readlink("/proc/self/exe", path, PATH_MAX - 1);
    char *end = path + (size > 0 ? size : 0);
    if (name[0] != '/' && strchr(name, '/') && strlen(folder) + 1 + strlen(name) < PATH_MAX)
        end = stpcpy(stpcpy(path, folder), "/");
    *(char *)mempcpy(end, name, strnlen(name, PATH_MAX - 1)) = '\0';
}

/* Returns its number, or 0 if that would leave less than `kept_free`. */
static uint32_t put_module(struct scribe *scribe, uint64_t tick, const struct dl_phdr_info *module,
                           size_t kept_free)
{
    find_file(scribe->path, module);
    struct file_stamp stamp =
        scribe->path[0] == '/' ? stamp_of_mapped_file(scribe->path) : (struct file_stamp){0};
    size_t length = strlen(scribe->path), id_size;
    if (stream_room(scribe->block) < kept_free + LARGEST_RECORD + length)
        return 0;
    const unsigned char *build_id = loaded_build_id(module, &id_size);
    struct loaded_extent extent = loaded_extent(module);
    unsigned char *at = put_uint(put_code(scribe, CODE_MODULE, tick), module->dlpi_addr);
    at = put_uint(put_uint(at, extent.start), extent.size);
    at = put_bytes(put_bytes(at, scribe->path, length), build_id, id_size);
    stream_commit(scribe->block, put_uint(put_uint(at, stamp.size), stamp.modified_ns));
    return ++scribe->state.module_count;
}

void scribe_module(struct scribe *scribe, uint64_t tick, const struct dl_phdr_info *module)
{
    if (make_room(scribe, tick, LARGEST_RECORD + PATH_MAX))
        put_module(scribe, tick, module, 0);
}

static bool put_modules_of_stack(struct scribe *scribe, uint64_t tick, size_t kept_free)
{
    for (unsigned i = 0; i < scribe->walk.frame_count; i++) {
        struct walked_module *module = scribe->walk.frames[i].module;
        if (module && !module->number &&
            !(module->number = put_module(scribe, tick, &module->loaded, kept_free)))
            return false;
    }
    return true;
}

static bool make_room_for_stack(struct scribe *scribe, uint64_t tick)
{
    size_t size = (size_t)scribe->walk.frame_count * LARGEST_FRAME;
    if (!make_room(scribe, tick, size + USUAL_MODULES))
        return false;
    return put_modules_of_stack(scribe, tick, size + LARGEST_RECORD) ||
           (change_block(scribe, tick) && make_room(scribe, tick, 0) &&
            put_modules_of_stack(scribe, tick, size + LARGEST_RECORD));
}

static unsigned char *put_stack(struct scribe *scribe, unsigned char *at)
{
    unsigned count = scribe->walk.frame_count, shared = 0;
    for (unsigned i = 0; i < count; i++) {
        const struct walked_frame *frame = &scribe->walk.frames[count - 1 - i];
        uint32_t module = frame->module ? frame->module->number : 0;
        uintptr_t address = frame->address - (module ? frame->module->loaded.dlpi_addr : 0);
        shared += shared == i && i < scribe->state.frame_count &&
                  scribe->frames[i].module == module && scribe->frames[i].address == address;
        scribe->frames[i].module = module;
        scribe->frames[i].address = address;
    }
    scribe->state.frame_count = count;
    at = put_uint(put_uint(at, shared), count - shared);
    for (unsigned i = shared; i < count; i++)
        at = put_uint(put_uint(at, scribe->frames[i].module), scribe->frames[i].address);
    return at;
}

void scribe_clock(struct scribe *scribe, uint64_t tick, const struct thread_reading *reading)
{
    if (!make_room_for_stack(scribe, tick)) {
        scribe->losses[LOST_SAMPLES]++;
        return;
    }
    unsigned char *at = put_uint(put_code(scribe, CODE_CLOCK, tick), reading->node);
    at = put_stack(scribe, put_uint(put_uint(at, reading->cpu_ns), reading->unseen_ns));
    at = put_uint(at, reading->counter_mask);
    for (unsigned i = 0; (uint64_t)reading->counter_mask >> i; i++) {
        if (reading->counter_mask >> i & 1) {
            at = put_int(at, (uint64_t)reading->counters[i] - (uint64_t)scribe->state.counters[i]);
            scribe->state.counters[i] = reading->counters[i];
        }
    }
    stream_commit(scribe->block, at);
}

void scribe_delay(struct scribe *scribe, uint64_t tick, uint64_t nanoseconds,
                  struct switches switches)
{
    unsigned char field[32], *at = put_uint(field, nanoseconds);
    size_t size = (size_t)(put_uint(put_uint(at, switches.voluntary), switches.forced) - field);
    if (make_room(scribe, tick, 0))
        stream_commit(scribe->block, put_bytes(put_code(scribe, CODE_DELAY, tick), field, size));
}

void scribe_access(struct scribe *scribe, uint64_t tick, const struct access *access)
{
    /* Without a spare block, what room is left is for the samples of time. */
    bool is_tight = !scribe->spare && stream_room(scribe->block) < scribe->block->capacity / 4;
    if (is_tight || !make_room(scribe, tick, 0)) {
        scribe->losses[LOST_ACCESSES]++;
        return;
    }
    struct block_state *state = &scribe->state;
    unsigned char *at = put_uint(put_code(scribe, CODE_ACCESS, tick), access->kind);
    at = put_uint(put_uint(put_uint(at, access->level), access->cost), access->accesses);
    at = put_int(put_uint(at, loaded_may_hold(access->address)), access->address - state->address);
    stream_commit(scribe->block, put_int(at, access->instruction - state->instruction));
    state->address = access->address;
    state->instruction = access->instruction;
}

void scribe_block(struct scribe *scribe, uint64_t tick, uintptr_t address, size_t size,
                  bool is_mapping)
{
    if (!make_room_for_stack(scribe, tick))
        return;
    unsigned char *at = put_uint(put_code(scribe, CODE_BLOCK, tick), is_mapping);
    stream_commit(scribe->block, put_stack(scribe, put_uint(put_uint(at, address), size)));
}

void scribe_free(struct scribe *scribe, uint64_t tick, uintptr_t address)
{
    if (make_room(scribe, tick, 0))
        stream_commit(scribe->block, put_uint(put_code(scribe, CODE_FREE, tick), address));
}
