/* Turns the return addresses in a run into functions, files and lines. Answers come from what is
 * packed in the run, or else from the binaries, and can then be packed. */
#ifndef PPROF_SYMBOLS_SYMBOLS_H
#define PPROF_SYMBOLS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pprof/symbols/module_identity.h"

struct source_frame {
    const char *function; /* demangled; "module+0xOFFSET" if unknown */
    const char *file;     /* "" if unknown */
    unsigned line;        /* 0 if unknown */
};

struct resolution {
    const struct source_frame *frames; /* the call itself first, then callers with no frame */
    size_t frame_count;                /* at least 1 */
    const char *problem;               /* why there is no line, and the remedy; or NULL */
};

struct symbols;

struct symbols *symbols_open(const char *run_folder);
void symbols_close(struct symbols *symbols);

/* Whether part of the run's symbols file could not be read. */
bool symbols_are_damaged(const struct symbols *symbols);

/* Also looks for moved binaries and separate debug files in this folder. */
void symbols_add_search_folder(struct symbols *symbols, const char *folder);

/* Never NULL; valid until symbols_close(). `module` is NULL for an address outside any module.
 * `callee` is the MPI routine that the address called, or NULL; it reveals tail calls. */
const struct resolution *symbols_resolve(struct symbols *symbols,
                                         const struct module_identity *module,
                                         uint64_t return_address, const char *callee);

struct static_variable {
    const char *name;
    uint64_t address, size;
};

/* The static variable that holds an ELF address, or NULL. Valid until the next call; its name lasts
 * until symbols_close(). */
const struct static_variable *
symbols_variable(struct symbols *symbols, const struct module_identity *module, uint64_t address);

/* "module+0xOFFSET". `module` may be NULL. */
const char *symbols_offset_label(const struct module_identity *module, uint64_t address,
                                 struct pool *pool);

struct pack_totals {
    size_t resolved;
    size_t unresolved;
    size_t sources;
    size_t missing_sources;
};

/* Stores what was resolved in the run, with the source files if asked. It loses nothing that was
 * packed before, and writes nothing if there is nothing new. Fails with errno set. */
bool symbols_pack(struct symbols *symbols, bool with_sources, struct pack_totals *totals);

#endif
