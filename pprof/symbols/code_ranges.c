#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/code_ranges.h"

struct range_origin range_origin_of(Dwarf_Debug debug, Dwarf_Die unit_root,
                                    const struct elf_file *file)
{
    struct range_origin origin = {.debug = debug, .file = file};
    dwarf_get_version_of_die(unit_root, &origin.version, &origin.offset_size);
    dwarf_get_die_address_size(unit_root, &origin.address_size, NULL);
    bool is_dwarf5 = origin.version >= 5;
    origin.lists = elf_file_debug_section(file, is_dwarf5 ? "rnglists" : "ranges");
    origin.list_offsets =
        section_from(origin.lists, die_section_offset(unit_root, DW_AT_rnglists_base));
    origin.addresses = section_from(
        elf_file_debug_section(file, "addr"),
        die_section_offset(unit_root, is_dwarf5 ? DW_AT_addr_base : DW_AT_GNU_addr_base));
    origin.base_address = die_address(unit_root, DW_AT_low_pc, &origin);
    return origin;
}

struct range_origin range_origin_of_split(Dwarf_Debug split, Dwarf_Die skeleton_root,
                                          const struct elf_file *file,
                                          const struct elf_file *split_file)
{
    struct range_origin origin = range_origin_of(split, skeleton_root, file);
    if (origin.version >= 5) {
        size_t header_size = origin.offset_size == 8 ? 20 : 12;
        origin.lists = elf_file_debug_section(split_file, "rnglists.dwo");
        origin.list_offsets = section_from(origin.lists, header_size);
    } else {
        origin.lists =
            section_from(origin.lists, die_section_offset(skeleton_root, DW_AT_GNU_ranges_base));
    }
    return origin;
}

static uint64_t table_item(struct cursor table, uint64_t index, size_t size)
{
    table = section_from(table, index * size);
    return section_number(&table, size);
}

uint64_t die_address(Dwarf_Die die, Dwarf_Half name, const struct range_origin *origin)
{
    bool is_index;
    uint64_t value = die_address_or_index(die, name, &is_index);
    return is_index ? table_item(origin->addresses, value, origin->address_size) : value;
}

struct range_sink {
    const struct range_origin *origin;
    struct range_map *map;
    size_t value;
};

static void add_range(const struct range_sink *sink, uint64_t start, uint64_t end)
{
    /* Discarded functions start near 0, and a long one would cover real code of a PIE. */
    if (elf_file_has_code_at(sink->origin->file, start))
        range_map_add(sink->map, start, end, sink->value);
}

static void add_dwarf4_list(const struct range_sink *sink, struct cursor list)
{
    size_t size = sink->origin->address_size;
    uint64_t base = sink->origin->base_address;
    for (;;) {
        uint64_t start = section_number(&list, size), end = section_number(&list, size);
        if (list.failed || (start == 0 && end == 0))
            return;
        if (start == (size == 4 ? UINT32_MAX : UINT64_MAX))
            base = end;
        else
            add_range(sink, base + start, base + end);
    }
}

static uint64_t read_address(const struct range_origin *origin, struct cursor *list, bool is_index)
{
    return is_index ? table_item(origin->addresses, decode_uint(list), origin->address_size)
                    : section_number(list, origin->address_size);
}

static void add_dwarf5_list(const struct range_sink *sink, struct cursor list)
{
    const struct range_origin *origin = sink->origin;
    for (uint64_t base = origin->base_address, start;;) {
        uint64_t kind = section_number(&list, 1);
        switch (kind) {
        case DW_RLE_base_address:
        case DW_RLE_base_addressx:
            base = read_address(origin, &list, kind == DW_RLE_base_addressx);
            break;
        case DW_RLE_offset_pair:
            start = base + decode_uint(&list);
            add_range(sink, start, base + decode_uint(&list));
            break;
        case DW_RLE_start_end:
        case DW_RLE_startx_endx:
            start = read_address(origin, &list, kind == DW_RLE_startx_endx);
            add_range(sink, start, read_address(origin, &list, kind == DW_RLE_startx_endx));
            break;
        case DW_RLE_start_length:
        case DW_RLE_startx_length:
            start = read_address(origin, &list, kind == DW_RLE_startx_length);
            add_range(sink, start, start + decode_uint(&list));
            break;
        default:
            return;
        }
    }
}

static struct cursor list_of(Dwarf_Die die, const struct range_origin *origin)
{
    if (die_form(die, DW_AT_ranges) != DW_FORM_rnglistx)
        return section_from(origin->lists, die_section_offset(die, DW_AT_ranges));
    uint64_t index = die_number(origin->debug, die, DW_AT_ranges);
    return section_from(origin->list_offsets,
                        table_item(origin->list_offsets, index, origin->offset_size));
}

bool die_add_ranges(Dwarf_Die die, const struct range_origin *origin, struct range_map *map,
                    size_t value)
{
    const struct range_sink sink = {origin, map, value};
    size_t before = map->ranges.count;
    if (die_has(die, DW_AT_high_pc)) {
        uint64_t start = die_address(die, DW_AT_low_pc, origin);
        uint64_t end = die_address(die, DW_AT_high_pc, origin);
        add_range(&sink, start, end ? end : start + die_number(origin->debug, die, DW_AT_high_pc));
    } else if (die_has(die, DW_AT_ranges)) {
        if (origin->version >= 5)
            add_dwarf5_list(&sink, list_of(die, origin));
        else
            add_dwarf4_list(&sink, list_of(die, origin));
    }
    return map->ranges.count > before;
}

#endif
