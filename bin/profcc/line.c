#include "bin/profcc/line.h"

#include "lib/base/files.h"
#include "pprof/util/folder.h"

/* A name stands before any that it starts with. */
static const char *const joinable_options[] = {"-iwithprefixbefore",
                                               "-iwithprefix",
                                               "-iprefix",
                                               "-idirafter",
                                               "-imacros",
                                               "-imultilib",
                                               "-include-pch",
                                               "-include",
                                               "-iquote",
                                               "-isysroot",
                                               "-isystem",
                                               "-MF",
                                               "-MT",
                                               "-MQ",
                                               "-MJ",
                                               "-A",
                                               "-B",
                                               "-D",
                                               "-I",
                                               "-J",
                                               "-L",
                                               "-T",
                                               "-U",
                                               "-l",
                                               "-o",
                                               "-x"};

#define SEPARATE_OPTIONS                                                                           \
    "-Xlinker -Xassembler -Xpreprocessor -Xclang -Xopenmp-target -mllvm -aux-info -dumpbase "      \
    "-dumpbase-ext -dumpdir -wrapper -target -arch -rpath -module -ivfsoverlay -specs -e -u -z "   \
    "-fintrinsic-modules-path --param --sysroot --serialize-diagnostics --config"

static void read_option(struct argument *argument, const char *next)
{
    const char *word = argument->word;
    if (is_among(word, SEPARATE_OPTIONS)) {
        argument->name = word;
        argument->value = next;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(joinable_options) && !argument->name; i++) {
        const char *joined = after(word, joinable_options[i]);
        if (joined) {
            argument->name = joinable_options[i];
            argument->value = *joined ? joined : next;
        }
    }
}

static const char *language_by_suffix(const char *path, enum language usual)
{
    const char *suffix = strrchr(base_name(path), '.');
    suffix = suffix ? suffix + 1 : "";
    if (same(suffix, "c"))
        return usual == LANGUAGE_CXX ? "c++" : "c";
    if (is_among(suffix, "cc cp cxx cpp CPP c++ C"))
        return "c++";
    if (is_among(suffix, "h hh H hp hxx hpp HPP h++ tcc"))
        return "c-header";
    if (is_among(suffix, "f for ftn fpp f77 f90 f95 f03 f08 F FOR FTN FPP F77 F90 F95 F03 F08"))
        return "f95";
    return is_among(suffix, "i ii S sx m mm cu hip") ? "other" : "assembler";
}

static void read_input(struct argument *argument, enum language usual)
{
    const char *language = argument->forced;
    if (!language)
        language = same(argument->word, "-") ? "c" : language_by_suffix(argument->word, usual);
    argument->role = ROLE_SOURCE;
    if (same(language, "c"))
        argument->language = LANGUAGE_C;
    else if (same(language, "c++"))
        argument->language = LANGUAGE_CXX;
    else if (is_among(language, "f77* f95*"))
        argument->language = LANGUAGE_FORTRAN;
    else if (has_suffix(language, "-header"))
        argument->role = ROLE_HEADER;
    else
        argument->role = is_among(language, "assembler ir") ? ROLE_OBJECT : ROLE_OTHER_SOURCE;
}

static void sum_up(struct line *line)
{
    bool makes_code = false;
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        bool is_input = argument->role >= ROLE_SOURCE || argument_is(argument, "-l");
        line->has_input |= is_input;
        line->has_source |= argument->role >= ROLE_SOURCE && argument->role != ROLE_OBJECT;
        makes_code |= is_input && argument->role != ROLE_HEADER;
    }
    if (line_find(line, "-E -M -MM -fsyntax-only --preprocess --analyze"))
        line->stage = STAGE_PREPROCESS;
    else if (line_find(line, "-c -S --compile --assemble --precompile") || !makes_code)
        line->stage = STAGE_COMPILE;
    else
        line->stage = STAGE_LINK;
    line->is_static = line_find(line, "-static --static -static-pie -static-mpi");
    line->takes_libraries = line->stage == STAGE_LINK && !line_find(line, "-r -Wl,-r");
    const struct argument *output = line_find(line, "-o");
    line->output = output ? output->value : NULL;
}

void line_read(struct line *line, const struct word_list *words, enum language language)
{
    *line = (struct line){0};
    const char *forced = NULL;
    for (size_t i = 0; i < words->count; i++) {
        struct argument argument = {.word = words->items[i], .forced = forced};
        if (argument.word[0] == '-' && argument.word[1])
            read_option(&argument, words->items[i + 1]);
        else
            read_input(&argument, language);
        /* Our own words would follow, and the first be taken for the value. */
        if (argument.name && !argument.value)
            give_up("%s needs a value", argument.word);
        LIST_APPEND(line->arguments, argument);
        if (argument.name && argument.value == words->items[i + 1])
            LIST_APPEND(line->arguments,
                        (struct argument){.word = words->items[++i], .role = ROLE_VALUE});
        if (argument.value && argument_is(&argument, "-x"))
            forced = same(argument.value, "none") ? NULL : argument.value;
    }
    sum_up(line);
}

static void pick(const struct line *line, const char *options, bool wanted, struct word_list *out)
{
    bool taken = false;
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        if (argument->role != ROLE_VALUE)
            taken = argument->role == ROLE_OPTION && argument_is(argument, options) == wanted;
        if (taken)
            words_add(out, argument->word);
    }
}

void line_pick(const struct line *line, const char *options, struct word_list *out)
{
    pick(line, options, true, out);
}

void line_pick_others(const struct line *line, const char *options, struct word_list *out)
{
    pick(line, options, false, out);
}

const struct argument *line_find(const struct line *line, const char *options)
{
    for (size_t i = line->arguments.count; i-- > 0;)
        if (argument_is(&line->arguments.items[i], options))
            return &line->arguments.items[i];
    return NULL;
}

bool line_has_debug_information(const struct line *line)
{
    const struct argument *last = line_find(line, "-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf* -gline-*");
    return last && !same(last->word, "-g0");
}

size_t line_first_mpi_library(const struct line *line)
{
    size_t at = 0;
    for (; at < line->arguments.count; at++) {
        const struct argument *argument = &line->arguments.items[at];
        if (names_mpi_library(argument_is(argument, "-l") ? TEXT("-l%s", argument->value)
                                                          : argument->word))
            break;
    }
    return at;
}

bool names_mpi_library(const char *word)
{
    const char *name = after(word, "-l");
    if (!name && word[0] != '-' && (strstr(word, ".so") || has_suffix(word, ".a")))
        name = after(base_name(word), "lib");
    return name && is_among(pool_copy(&texts, name, strcspn(name, ".")),
                            "mpi mpich mpichcxx mpichfort mpicxx mpifort mpi_cxx mpi_mpifh "
                            "mpi_usempi* mpi_abi mpi_gnu* mpi_cray mpi_intel mpi_ibm");
}
