/* Calls the symbols API as the lines on standard input say, with tabs between the words:
 *   search FOLDER | module PATH BUILD-ID SIZE MODIFIED | resolve ADDRESS CALLEE | pack SOURCES
 * and prints a line for each "resolve" and "pack". */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/symbols/symbols.h"

#define MOST_WORDS 5

struct module {
    char path[4096];
    unsigned char build_id[64];
    struct module_identity identity;
};

static void set_module(struct module *module, char **words)
{
    snprintf(module->path, sizeof module->path, "%s", words[1]);
    size_t size = strlen(words[2]) / 2;
    for (size_t i = 0; i < size; i++) {
        const char digits[] = {words[2][2 * i], words[2][2 * i + 1], '\0'};
        module->build_id[i] = (unsigned char)strtoul(digits, NULL, 16);
    }
    module->identity =
        (struct module_identity){module->path, module->build_id, size, strtoull(words[3], NULL, 10),
                                 strtoull(words[4], NULL, 10)};
}

static void resolve(struct symbols *symbols, const struct module *module, char **words)
{
    const struct resolution *resolution =
        symbols_resolve(symbols, module->path[0] ? &module->identity : NULL,
                        strtoull(words[1], NULL, 10), words[2][0] ? words[2] : NULL);
    printf("%s", resolution->problem ? resolution->problem : "");
    for (size_t i = 0; i < resolution->frame_count; i++) {
        const struct source_frame *frame = &resolution->frames[i];
        printf("\t%s\t%s\t%u", frame->function, frame->file, frame->line);
    }
    printf("\n");
}

static void pack(struct symbols *symbols, bool with_sources)
{
    struct pack_totals totals;
    int error = symbols_pack(symbols, with_sources, &totals) ? 0 : errno;
    printf("%d %zu %zu %zu %zu\n", error, totals.resolved, totals.unresolved, totals.sources,
           totals.missing_sources);
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    struct symbols *symbols = symbols_open(arguments[1]);
    static struct module module;
    char line[8192];
    while (fgets(line, sizeof line, stdin)) {
        char *rest = line, *words[MOST_WORDS];
        for (size_t i = 0; i < MOST_WORDS; i++)
            words[i] = rest ? strsep(&rest, "\t\n") : "";
        if (strcmp(words[0], "search") == 0)
            symbols_add_search_folder(symbols, words[1]);
        else if (strcmp(words[0], "module") == 0)
            set_module(&module, words);
        else if (strcmp(words[0], "resolve") == 0)
            resolve(symbols, &module, words);
        else
            pack(symbols, words[1][0] == '1');
        fflush(stdout);
    }
    symbols_close(symbols);
    return 0;
}
