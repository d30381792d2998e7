#include "lib/output/compress.h"

#include "config.h"
#include "lib/base/compiler.h"

#ifdef HAVE_ZSTD
#include <dlfcn.h>
#include <pthread.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#define HIGHEST_LEVEL 3
#define MOST_AT_ONCE 64

static struct {
    __typeof__(&ZSTD_estimateCCtxSize) estimate;
    __typeof__(&ZSTD_initStaticCCtx) place_context;
    __typeof__(&ZSTD_compressCCtx) compress;
    _Atomic bool is_loaded;
} zstd;

static struct workspace {
    _Atomic bool is_taken;
    ZSTD_CCtx *context;
} workspaces[MOST_AT_ONCE];

static void load(void)
{
    void *library = dlopen(ZSTD_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return;
    zstd.estimate = (__typeof__(zstd.estimate))dlsym(library, "ZSTD_estimateCCtxSize");
    zstd.place_context = (__typeof__(zstd.place_context))dlsym(library, "ZSTD_initStaticCCtx");
    zstd.compress = (__typeof__(zstd.compress))dlsym(library, "ZSTD_compressCCtx");
    zstd.is_loaded = zstd.estimate && zstd.place_context && zstd.compress;
}

void compression_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}

/* Returns the compressed size, which is no less than `size` if it did not work. */
static size_t compress_with(struct workspace *workspace, void *out, const void *bytes, size_t size,
                            int level)
{
    if (!workspace->context) {
        struct buffer memory = PAGED_BUFFER;
        size_t needed = zstd.estimate(HIGHEST_LEVEL);
        if (buffer_extend(&memory, needed))
            workspace->context = zstd.place_context(memory.bytes, needed);
    }
    return workspace->context ? zstd.compress(workspace->context, out, size, bytes, size, level)
                              : size;
}

static size_t try_to_compress(struct buffer *out, const void *bytes, size_t size, int level)
{
    for (struct workspace *workspace = workspaces;
         zstd.is_loaded && workspace < workspaces + MOST_AT_ONCE; workspace++) {
        if (atomic_exchange(&workspace->is_taken, true))
            continue;
        void *room = buffer_extend(out, size);
        size_t compressed = room ? compress_with(workspace, room, bytes, size, level) : size;
        workspace->is_taken = false;
        return compressed;
    }
    return size;
}
#else
void compression_load(void)
{
}

static size_t try_to_compress(struct buffer *out, const void *bytes, size_t size, int level)
{
    (void)out, (void)bytes, (void)level;
    return size;
}
#endif

enum chunk_encoding compress_into(struct buffer *out, const void *bytes, size_t size, int level)
{
    size_t start = out->size, compressed = try_to_compress(out, bytes, size, level);
    if (compressed < size) {
        out->size = start + compressed;
        return ENCODING_ZSTD;
    }
    out->size = start;
    buffer_append(out, bytes, size);
    return ENCODING_PLAIN;
}
