/* The function, file and line of one instruction, and of the calls that were inlined around it. */
#ifndef PPROF_SYMBOLS_FRAMES_H
#define PPROF_SYMBOLS_FRAMES_H

#include "pprof/symbols/debug_info.h"
#include "pprof/symbols/symbol_table.h"

/* All that was found for a module. Any pointer but the first two may be NULL. */
struct binary {
    const struct module_identity *module;
    const struct search_context *context;
    struct elf_file *file;
    struct elf_file *debug_file;
    struct debug_info *info;
    struct symbol_table symbols;
    const char *problem; /* why there is no debug information */
};

void limit_grade(struct finding *finding, enum grade grade);

/* Adds at least one frame, and lowers the finding's grade to what they rest on. */
void add_frames_at(struct finding *finding, const struct binary *binary, uint64_t address);

/* A frame without a line. The finding takes the problem of its first such frame. */
void add_bare_frame(struct finding *finding, const char *function, const char *problem);

#endif
