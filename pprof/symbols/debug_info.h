/* The compilation units of a file. They are indexed at once, and each is read when first needed. */
#ifndef PPROF_SYMBOLS_DEBUG_INFO_H
#define PPROF_SYMBOLS_DEBUG_INFO_H

#include "pprof/symbols/binary.h"
#include "pprof/symbols/outline.h"

struct unit {
    struct debug_info *info;
    uint64_t root;
    uint64_t split_id;
    struct range_origin origin;
    bool is_skeleton; /* its entries are in a .dwo file */
    struct debug_info *split;
    bool has_lines;
    struct line_table lines;
    bool has_outline;
    struct outline outline;
};

struct debug_info {
    const struct search_context *context;
    struct elf_file *file;
    Dwarf_Debug debug;
    struct debug_info *dwz;
    const char *missing_dwz; /* a message, if there should be one */
    LIST(struct unit) units;
    struct range_map by_address;
    struct range_map by_offset;
};

/* An entry in any of a module's files. `info` is NULL for none. */
struct entry {
    struct debug_info *info;
    uint64_t offset;
};

/* NULL if the file has no readable units. The file must stay open. */
struct debug_info *debug_info_open(struct elf_file *file, const struct search_context *context);
void debug_info_close(struct debug_info *info);

/* These give NULL if there is none. */
struct unit *unit_with_address(const struct debug_info *info, uint64_t address);
struct unit *unit_with_entry(struct entry entry);

struct line_table *unit_lines(struct unit *unit);

/* The unit that holds this one's entries, with its outline read: itself, or the one in its .dwo
 * file. A skeleton whose file is missing stands for itself. */
struct unit *unit_content(struct unit *unit);

/* The entry that an attribute of `from` refers to. */
struct entry entry_follow(struct entry from, Dwarf_Half attribute);

#endif
