#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/locate.h"

#include <errno.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "pprof/symbols/paths.h"
#include "pprof/util/folder.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct search {
    const struct search_context *context;
    file_test *test;
    void *wanted;
    struct elf_file *found;
    const char *rejected; /* the first ELF file that failed the test */
    int error;            /* why the last path could not be opened, or 0 */
};

static void try_path(struct search *search, const char *path)
{
    if (search->found)
        return;
    struct elf_file *file = elf_file_open(path);
    search->error = file ? 0 : errno;
    if (file && search->test(file, search->wanted)) {
        search->found = file;
    } else if (file) {
        if (!search->rejected)
            search->rejected = path;
        elf_file_close(file);
    }
}

static const char *under(const struct search *search, const char *folder, const char *name)
{
    return folder_join(folder, name, search->context->pool);
}

static void try_search_folders(struct search *search, const char *name)
{
    for (size_t i = 0; i < search->context->folders.count; i++)
        try_path(search, under(search, search->context->folders.items[i], name));
}

static void try_debug_folders(struct search *search, const char *name)
{
    try_search_folders(search, name);
    try_path(search, under(search, SYSTEM_DEBUG_FOLDER, name));
}

static void try_build_id(struct search *search, struct cursor build_id)
{
    if (cursor_left(&build_id) < 2)
        return;
    struct buffer digits = {0};
    for (const unsigned char *byte = build_id.at; byte < build_id.end; byte++)
        buffer_printf(&digits, byte == build_id.at ? "%02x/" : "%02x", *byte);
    try_debug_folders(
        search, pool_printf(search->context->pool, ".build-id/%s.debug", buffer_text(&digits)));
    buffer_free(&digits);
}

/* The folder of the file itself, not of a link to it. */
static const char *folder_of(const char *path, struct pool *pool)
{
    const char *real = path_resolved(path, pool);
    if (real)
        path = real;
    return pool_copy(pool, path, (size_t)(basename(path) - path));
}

static struct cursor build_id_of(const struct module_identity *module)
{
    if (module->build_id_size == 0)
        return (struct cursor){0};
    return (struct cursor){.at = module->build_id, .end = module->build_id + module->build_id_size};
}

static bool is_measured_binary(struct elf_file *file, void *wanted)
{
    const struct module_identity *module = wanted;
    if (module->build_id_size > 0)
        return elf_file_has_build_id(file, build_id_of(module));
    return module->file_size == (uint64_t)file->status.st_size &&
           module->modified_ns == modified_ns(&file->status);
}

static const char *explain_absence(const struct module_identity *module, int error,
                                   struct pool *pool)
{
    const char *remedy = "put the measured binary back, or name its folder with --symbols";
    if (module->build_id_size == 0 && module->file_size == 0)
        return pool_printf(pool, "%s cannot be told from another build; link with -Wl,--build-id",
                           module->path);
    if (error == 0)
        return pool_printf(pool, "%s was rebuilt or changed after the run; %s", module->path,
                           remedy);
    if (error == ENOENT)
        return pool_printf(pool, "%s is missing; %s", module->path, remedy);
    if (error == ENOEXEC)
        return pool_printf(pool, "%s is not an ELF file; %s", module->path, remedy);
    return pool_printf(pool, "%s cannot be read (%s); %s", module->path, strerror(error), remedy);
}

struct elf_file *locate_binary(const struct module_identity *module,
                               const struct search_context *context, const char **problem)
{
    struct search search = {
        .context = context, .test = is_measured_binary, .wanted = (void *)module};
    try_path(&search, module->path);
    int error = search.error;
    try_search_folders(&search, basename(module->path));
    try_search_folders(&search, module->path);
    if (!search.found)
        *problem = explain_absence(module, error, context->pool);
    return search.found;
}

struct debug_identity {
    struct cursor build_id;
    bool has_crc;
    uint32_t crc;
};

static bool is_debug_file(struct elf_file *file, void *wanted)
{
    const struct debug_identity *identity = wanted;
    if (!elf_file_has_dwarf(file))
        return false;
    if (cursor_left(&identity->build_id) > 0 && cursor_left(&file->build_id) > 0)
        return elf_file_has_build_id(file, identity->build_id);
    return identity->has_crc && elf_file_crc(file) == identity->crc;
}

static void try_debug_name(struct search *search, const char *binary_path, const char *name)
{
    const char *folder = folder_of(binary_path, search->context->pool);
    /* A debug file may have the very name of its binary. */
    if (strcmp(name, basename(binary_path)) != 0)
        try_path(search, under(search, folder, name));
    try_path(search, under(search, folder, under(search, ".debug", name)));
    try_search_folders(search, name);
    try_debug_folders(search, under(search, folder, name));
}

struct elf_file *locate_debug_file(const struct module_identity *module,
                                   const struct elf_file *binary,
                                   const struct search_context *context, const char **problem)
{
    struct debug_identity identity = {.build_id = build_id_of(module)};
    struct search search = {.context = context, .test = is_debug_file, .wanted = &identity};
    const char *path = binary ? binary->path : module->path;

    struct cursor rest;
    const char *link = binary ? elf_file_link(binary, ".gnu_debuglink", &rest) : NULL;
    if (link && cursor_left(&rest) >= sizeof identity.crc) {
        identity.has_crc = true;
        memcpy(&identity.crc, rest.end - sizeof identity.crc, sizeof identity.crc);
        try_debug_name(&search, path, link);
        if (!search.found && search.rejected)
            *problem = pool_printf(context->pool,
                                   "the debug file %s is not that of this build of %s; name the "
                                   "right one's folder with --symbols",
                                   search.rejected, module->path);
    }
    try_build_id(&search, identity.build_id);
    try_debug_name(&search, path, pool_printf(context->pool, "%s.debug", basename(path)));
    /* An unstripped copy serves as well. */
    try_search_folders(&search, basename(path));
    return search.found;
}

static bool has_build_id(struct elf_file *file, void *wanted)
{
    return elf_file_has_build_id(file, *(const struct cursor *)wanted);
}

static void try_near(struct search *search, const char *path, const struct elf_file *neighbour)
{
    const char *folder = folder_of(neighbour->path, search->context->pool);
    try_path(search, path_from(folder, path, search->context->pool));
    try_path(search, under(search, folder, basename(path)));
    try_search_folders(search, basename(path));
}

struct elf_file *locate_dwz_file(const struct elf_file *debug_file,
                                 const struct search_context *context, const char **problem)
{
    struct cursor build_id;
    const char *link = elf_file_link(debug_file, ".gnu_debugaltlink", &build_id);
    if (!link)
        return NULL;
    struct search search = {.context = context, .test = has_build_id, .wanted = &build_id};
    try_near(&search, link, debug_file);
    try_build_id(&search, build_id);
    if (!search.found)
        *problem =
            pool_printf(context->pool, "%s needs the dwz file %s; name its folder with --symbols",
                        debug_file->path, link);
    return search.found;
}

struct elf_file *locate_split_file(const char *path, const struct elf_file *neighbour,
                                   const struct search_context *context, file_test *test,
                                   void *wanted)
{
    struct search search = {.context = context, .test = test, .wanted = wanted};
    try_near(&search, path, neighbour);
    return search.found;
}

#endif
