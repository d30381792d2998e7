#include "pprof/heap/places.h"

#include "pprof/analysis/runtimes.h"
#include "pprof/trace/tables.h"

#define MOST_BYTES_UNASKED ((uint64_t)32 << 20)

struct frame_key {
    uint64_t address;
    uint32_t module;   /* in the catalog, or NO_INDEX */
    uint32_t function; /* that it called, if it is the innermost */
};

static const char *const symbols_of_functions[HEAP_FUNCTION_COUNT] = {
    [HEAP_MALLOC] = "malloc",
    [HEAP_CALLOC] = "calloc",
    [HEAP_REALLOC] = "realloc",
    [HEAP_REALLOCARRAY] = "reallocarray",
    [HEAP_POSIX_MEMALIGN] = "posix_memalign",
    [HEAP_ALIGNED_ALLOC] = "aligned_alloc",
    [HEAP_MEMALIGN] = "memalign",
    [HEAP_VALLOC] = "valloc",
    [HEAP_PVALLOC] = "pvalloc",
    [HEAP_MMAP] = "mmap",
    [HEAP_MMAP64] = "mmap64",
    [HEAP_MREMAP] = "mremap",
    [HEAP_NEW] = "_Znwm",
    [HEAP_NEW_ARRAY] = "_Znam",
    [HEAP_NEW_NOTHROW] = "_ZnwmRKSt9nothrow_t",
    [HEAP_NEW_ARRAY_NOTHROW] = "_ZnamRKSt9nothrow_t",
    [HEAP_NEW_ALIGNED] = "_ZnwmSt11align_val_t",
    [HEAP_NEW_ARRAY_ALIGNED] = "_ZnamSt11align_val_t",
    [HEAP_NEW_ALIGNED_NOTHROW] = "_ZnwmSt11align_val_tRKSt9nothrow_t",
    [HEAP_NEW_ARRAY_ALIGNED_NOTHROW] = "_ZnamSt11align_val_tRKSt9nothrow_t",
};

struct heap_stack stack_of_site(struct heap_run *run, const struct heap_books *books,
                                const struct heap_site *site, struct pool *pool)
{
    const struct decoder *decoder = &run->study->run.decoder;
    struct heap_stack stack = {pool_allocate(pool, site->frame_count, sizeof *stack.frames), 0};
    for (; stack.count < site->frame_count; stack.count++) {
        uint32_t index = books->stacks.items[site->first_frame + stack.count];
        if (index == NO_INDEX)
            break;
        const struct heap_frame *frame = &books->frames.items[index];
        struct frame_key key = {
            frame->address,
            frame->module < decoder->modules.count ? decoder->modules.items[frame->module]
                                                   : NO_INDEX,
            stack.count ? HEAP_UNKNOWN_FUNCTION : site->function,
        };
        stack.frames[stack.count] = map_index(&run->frames, &key, sizeof key);
    }
    return stack;
}

static const struct module_identity *module_of(const struct heap_run *run, uint32_t frame)
{
    const struct frame_key *key = map_key(&run->frames, frame);
    return key->module == NO_INDEX ? NULL
                                   : map_value(&run->study->run.catalog.modules, key->module);
}

static const char *module_path_of(const struct heap_run *run, uint32_t frame)
{
    const struct module_identity *module = module_of(run, frame);
    return module ? module->path : "";
}

static const struct resolution *resolve(const struct heap_run *run, uint32_t frame)
{
    const struct frame_key *key = map_key(&run->frames, frame);
    return symbols_resolve(study_symbols(run->study), module_of(run, frame), key->address,
                           symbols_of_functions[key->function]);
}

/* One past the outermost of our MPI wrappers in the stack, or 0. */
static size_t end_of_mpi_call(const struct heap_run *run, struct heap_stack stack)
{
    size_t end = stack.count;
    while (end > 0 && !is_mpi_wrapper(module_path_of(run, stack.frames[end - 1])))
        end--;
    return end;
}

struct choice {
    size_t frame, inlined;
};

/* The innermost frame from `first` that is the program's, or else the one at `first`. */
static struct choice choose(const struct heap_run *run, struct heap_stack stack, size_t first)
{
    for (size_t at = first; at < stack.count; at++) {
        const char *module = module_path_of(run, stack.frames[at]);
        if (is_runtime_module(module))
            continue;
        const struct resolution *resolution = resolve(run, stack.frames[at]);
        for (size_t i = 0; i < resolution->frame_count; i++)
            if (!is_runtime_function(&resolution->frames[i]) &&
                !is_skipped_function(&run->study->query->skip, module,
                                     resolution->frames[i].function))
                return (struct choice){at, i};
    }
    return (struct choice){first, 0};
}

static const struct thread *thread_of(const struct profile *profile, const struct heap_site *site)
{
    const struct thread *thread = profile ? profile_thread(profile, site->thread) : NULL;
    return thread && site->node < thread->node_count ? thread : NULL;
}

static const struct node *mpi_node_of(const struct profile *profile, const struct heap_site *site)
{
    const struct thread *thread = thread_of(profile, site);
    for (uint32_t at = thread ? site->node : 0; at > 0; at = thread->nodes[at].parent)
        if (thread->nodes[at].mpi)
            return &thread->nodes[at];
    return NULL;
}

struct heap_place place_of_site(struct heap_run *run, const struct profile *profile,
                                const struct heap_site *site, struct heap_stack stack)
{
    static const struct source_frame small = {"(blocks below the threshold)", "", 0};
    static const struct source_frame lost = {"(unknown)", "", 0};
    struct study *study = run->study;
    size_t first = end_of_mpi_call(run, stack);
    const struct node *call = site->owner == HEAP_OWNER_MPI ? mpi_node_of(profile, site) : NULL;
    if (call)
        return (struct heap_place){place_of_call(study, call->mpi->frames, call->mpi->frame_count),
                                   study_name(study, call->name)->text,
                                   first ? first + 1 : stack.count};
    if (stack.count == 0)
        return (struct heap_place){
            .place = {.frame = site->is_defined && !site->frame_count ? &small : &lost,
                      .module = ""}};

    /* A routine whose timer was switched off is known by its wrapper alone. */
    const struct resolution *wrapper = first ? resolve(run, stack.frames[first - 1]) : NULL;
    struct choice choice = choose(run, stack, first < stack.count ? first : 0);
    const struct resolution *resolution = resolve(run, stack.frames[choice.frame]);
    const char *module = module_path_of(run, stack.frames[choice.frame]);
    if (resolution->problem && site->owner == HEAP_OWNER_USER && is_worth_a_note(module))
        messages_add(study->messages, SEVERITY_NOTE, "%s", resolution->problem);
    return (struct heap_place){
        {&resolution->frames[choice.inlined], resolution->frame_count - choice.inlined - 1, module},
        wrapper ? wrapper->frames[wrapper->frame_count - 1].function : NULL,
        choice.frame + 1};
}

const struct path *path_of_site(const struct study *study, const struct profile *profile,
                                const struct heap_site *site, struct pool *pool)
{
    const struct thread *thread = thread_of(profile, site);
    size_t depth = 0;
    for (uint32_t at = thread ? site->node : 0; at > 0; at = thread->nodes[at].parent)
        depth++;
    struct path *steps = pool_allocate(pool, depth + 1, sizeof *steps);
    steps[0].name = ROOT_NAME;
    uint32_t at = site->node;
    for (size_t level = depth; level > 0; level--, at = thread->nodes[at].parent)
        steps[level] = (struct path){&steps[level - 1],
                                     study_name(study, thread->nodes[at].name)->text, level};
    return &steps[depth];
}

struct source_frames frames_of_stack(struct heap_run *run, struct heap_stack stack,
                                     enum heap_owner owner)
{
    struct source_frames frames = {0};
    size_t first = end_of_mpi_call(run, stack);
    /* Without a wrapper, MPI's memory has a stack that was cut or is not the program's. */
    bool has_callers = first < stack.count && (first > 0 || owner == HEAP_OWNER_USER);
    struct choice choice = has_callers ? choose(run, stack, first) : (struct choice){SIZE_MAX, 0};
    frames.first_caller = SIZE_MAX;
    for (size_t at = 0; at < stack.count; at++) {
        if (is_profiler(module_path_of(run, stack.frames[at])))
            continue;
        const struct resolution *resolution = resolve(run, stack.frames[at]);
        if (frames.list.count && strstr(resolution->frames->function, "__libc_start"))
            break;
        if (at == choice.frame)
            frames.first_caller = frames.list.count + choice.inlined + 1;
        for (size_t i = 0; i < resolution->frame_count; i++)
            LIST_APPEND(frames.list, &resolution->frames[i]);
        /* What lies beyond is the same for every stack. */
        if (strcmp(resolution->frames[resolution->frame_count - 1].function, "main") == 0)
            break;
    }
    return frames;
}

const char *heap_place_text(const struct heap_place *place, struct pool *pool)
{
    const struct source_frame *frame = place->place.frame;
    const char *line = place_line(frame, pool);
    const char *text =
        line ? pool_printf(pool, "%s in %s", line, frame->function) : frame->function;
    return place->routine ? pool_printf(pool, "%s from %s", place->routine, text) : text;
}

static uint64_t stored_size(const struct heap_rank *rank)
{
    uint64_t size = 0;
    const struct stream_chunk *end = rank->streams[rank->stream_count - 1].end;
    for (const struct stream_chunk *chunk = rank->streams->first; chunk < end; chunk++)
        size += chunk->header.size;
    return size;
}

void heap_resolve_stacks(struct study *study, struct messages *problems)
{
    struct heap_run run;
    heap_run_find(&run, study);
    uint64_t bytes = 0;
    for (size_t i = 0; i < run.ranks.count; i++) {
        bytes += stored_size(&run.ranks.items[i]);
        if (!problems && bytes > MOST_BYTES_UNASKED)
            break;
        struct playing playing;
        playing_start(&playing, &run, &run.ranks.items[i]);
        playing_run_to_end(&playing);
        const struct heap_books *books = &playing.replay.books;
        struct pool pool = {0};
        bool has_modules = heap_run_profile(&run, playing.rank) != NULL;
        for (size_t site = 0; has_modules && site < books->sites.count; site++)
            stack_of_site(&run, books, &books->sites.items[site], &pool);
        pool_free(&pool);
        playing_stop(&playing);
    }
    for (uint32_t frame = 0; frame < run.frames.count; frame++) {
        const char *problem = resolve(&run, frame)->problem;
        if (problem && problems && is_worth_a_note(module_path_of(&run, frame)))
            messages_add(problems, SEVERITY_NOTE, "%s", problem);
    }
    heap_run_close(&run);
}
