#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/line_table.h"

#include <stdlib.h>

#include "pprof/symbols/line_program.h"
#include "pprof/symbols/paths.h"

struct line_header {
    Dwarf_Line_Context context;
    Dwarf_Unsigned version;
    const char *compile_folder;
};

/* The folder with this number in the header, or NULL. */
static const char *listed_folder(const struct line_header *header, Dwarf_Unsigned number)
{
    const char *folder = NULL;
    int result =
        dwarf_srclines_include_dir_data(header->context, (Dwarf_Signed)number, &folder, NULL);
    return result == DW_DLV_OK ? folder : NULL;
}

/* Joined here because old versions of libdwarf double folders. */
static const char *full_path(const struct line_header *header, Dwarf_Signed file, struct pool *pool)
{
    const char *name;
    Dwarf_Unsigned folder_number, modified, size;
    Dwarf_Form_Data16 *checksum;
    if (dwarf_srclines_files_data_b(header->context, file, &name, &folder_number, &modified, &size,
                                    &checksum, NULL) != DW_DLV_OK)
        return NULL;
    if (folder_number == 0)
        return path_from(header->compile_folder, name, pool);
    const char *folder = listed_folder(header, folder_number);
    if (!folder)
        return NULL;
    return path_from(header->compile_folder, path_from(folder, name, pool), pool);
}

static void read_files(struct line_table *table, const struct line_header *header)
{
    Dwarf_Signed first, count, end;
    if (dwarf_srclines_files_indexes(header->context, &first, &count, &end, NULL) != DW_DLV_OK)
        return;
    for (Dwarf_Signed file = 0; file < end; file++) {
        struct source_path path = {.text =
                                       file < first ? NULL : full_path(header, file, table->pool)};
        LIST_APPEND(table->files, path);
    }
}

void line_table_read(struct line_table *table, Dwarf_Die unit_root, const struct elf_file *file,
                     struct pool *pool)
{
    table->pool = pool;
    struct line_header header = {.compile_folder = die_text(unit_root, DW_AT_comp_dir)};
    Dwarf_Small table_count;
    if (dwarf_srclines_b(unit_root, &header.version, &table_count, &header.context, NULL) !=
        DW_DLV_OK)
        return;
    if (!header.compile_folder && header.version >= 5)
        header.compile_folder = listed_folder(&header, 0);
    if (!header.compile_folder)
        header.compile_folder = "";
    read_files(table, &header);
    dwarf_srclines_dealloc_b(header.context);
    line_program_run(table, file, die_section_offset(unit_root, DW_AT_stmt_list));
}

void line_table_free(struct line_table *table)
{
    free(table->files.items);
    free(table->positions.items);
    range_map_free(&table->by_address);
}

struct source_position line_table_find(const struct line_table *table, uint64_t address)
{
    const struct address_range *range = range_map_lowest(&table->by_address, address);
    return range ? table->positions.items[range->value] : (struct source_position){0};
}

const char *line_table_path(struct line_table *table, uint64_t file)
{
    if (file >= table->files.count)
        return NULL;
    /* Tidying may ask the file system, so it waits until a path is needed. */
    struct source_path *path = &table->files.items[file];
    if (path->text && !path->is_tidied)
        *path = (struct source_path){path_tidied(path->text, table->pool), true};
    return path->text;
}

#endif
