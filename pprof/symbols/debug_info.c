#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/debug_info.h"

#include <stdlib.h>

#include "pprof/symbols/locate.h"
#include "pprof/symbols/paths.h"

static const char *split_file_name(Dwarf_Die root)
{
    const char *name = die_text(root, DW_AT_dwo_name);
    return name ? name : die_text(root, DW_AT_GNU_dwo_name);
}

static void index_unit(struct debug_info *info, Dwarf_Die root, uint64_t split_id)
{
    struct unit unit = {
        .info = info,
        .root = die_offset(root),
        .split_id = split_id,
        .origin = range_origin_of(info->debug, root, info->file),
        .is_skeleton = split_file_name(root) != NULL,
    };
    /* Ranges come from the unit itself, because clang writes no .debug_aranges. */
    size_t index = info->units.count;
    if (info->file->code.ranges.count > 0)
        die_add_ranges(root, &unit.origin, &info->by_address, index);
    Dwarf_Off start, size;
    if (dwarf_die_CU_offset_range(root, &start, &size, NULL) == DW_DLV_OK)
        range_map_add(&info->by_offset, start, start + size, index);
    LIST_APPEND(info->units, unit);
}

/* `dwz` may be NULL. */
static struct debug_info *index_file(struct elf_file *file, const struct debug_info *dwz,
                                     const struct search_context *context)
{
    Dwarf_Debug debug = debug_open(file);
    if (!debug)
        return NULL;
    if (dwz)
        dwarf_set_tied_dbg(debug, dwz->debug, NULL);
    struct debug_info *info = allocate(1, sizeof *info);
    *info = (struct debug_info){.context = context, .file = file, .debug = debug};
    uint64_t split_id;
    for (Dwarf_Die root; (root = debug_next_unit(debug, &split_id)); die_release(root))
        index_unit(info, root, split_id);
    range_map_sort(&info->by_address);
    range_map_sort(&info->by_offset);
    return info;
}

static void close_with_file(struct debug_info *info)
{
    struct elf_file *file = info ? info->file : NULL;
    debug_info_close(info);
    elf_file_close(file);
}

struct debug_info *debug_info_open(struct elf_file *file, const struct search_context *context)
{
    const char *missing_dwz = NULL;
    struct elf_file *dwz_file = locate_dwz_file(file, context, &missing_dwz);
    struct debug_info *dwz = dwz_file ? index_file(dwz_file, NULL, context) : NULL;
    if (!dwz)
        elf_file_close(dwz_file);
    struct debug_info *info = index_file(file, dwz, context);
    if (!info || info->units.count == 0) {
        debug_info_close(info);
        close_with_file(dwz);
        return NULL;
    }
    info->dwz = dwz;
    info->missing_dwz = missing_dwz;
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->units.count; i++) {
        struct unit *unit = &info->units.items[i];
        close_with_file(unit->split);
        line_table_free(&unit->lines);
        outline_free(&unit->outline);
    }
    debug_close(info->debug);
    close_with_file(info->dwz);
    free(info->units.items);
    range_map_free(&info->by_address);
    range_map_free(&info->by_offset);
    free(info);
}

struct unit *unit_with_address(const struct debug_info *info, uint64_t address)
{
    /* Every unit that uses an inline function may claim it. The linker keeps the first copy. */
    const struct address_range *range = range_map_lowest(&info->by_address, address);
    return range ? &info->units.items[range->value] : NULL;
}

struct unit *unit_with_entry(struct entry entry)
{
    const struct address_range *range = range_map_lowest(&entry.info->by_offset, entry.offset);
    return range ? &entry.info->units.items[range->value] : NULL;
}

struct line_table *unit_lines(struct unit *unit)
{
    Dwarf_Die root = unit->has_lines ? NULL : die_at(unit->info->debug, unit->root);
    if (root)
        line_table_read(&unit->lines, root, unit->info->file, unit->info->context->pool);
    die_release(root);
    unit->has_lines = true;
    return &unit->lines;
}

static bool adopt_split_file(struct elf_file *file, void *wanted)
{
    struct unit *skeleton = wanted;
    struct debug_info *split = index_file(file, NULL, skeleton->info->context);
    if (split && split->units.count == 1 && split->units.items->split_id == skeleton->split_id)
        skeleton->split = split;
    else
        debug_info_close(split);
    return skeleton->split != NULL;
}

static void open_split_file(struct unit *skeleton, Dwarf_Die root)
{
    const char *folder = die_text(root, DW_AT_comp_dir);
    const char *path =
        path_from(folder ? folder : "", split_file_name(root), skeleton->info->context->pool);
    if (locate_split_file(path, skeleton->info->file, skeleton->info->context, adopt_split_file,
                          skeleton)) {
        struct unit *content = skeleton->split->units.items;
        content->is_skeleton = false;
        content->origin = range_origin_of_split(skeleton->split->debug, root, skeleton->info->file,
                                                skeleton->split->file);
    }
}

struct unit *unit_content(struct unit *unit)
{
    Dwarf_Die root = unit->has_outline ? NULL : die_at(unit->info->debug, unit->root);
    if (root && unit->is_skeleton)
        open_split_file(unit, root);
    if (root && !unit->split)
        outline_read(&unit->outline, unit->info->debug, root, &unit->origin);
    die_release(root);
    unit->has_outline = true;
    return unit->split ? unit_content(unit->split->units.items) : unit;
}

struct entry entry_follow(struct entry from, Dwarf_Half attribute)
{
    Dwarf_Die die = die_at(from.info->debug, from.offset);
    bool is_in_dwz_file = false;
    uint64_t offset = die ? die_reference(die, attribute, &is_in_dwz_file) : 0;
    die_release(die);
    if (!offset)
        return (struct entry){0};
    return (struct entry){is_in_dwz_file ? from.info->dwz : from.info, offset};
}

#endif
