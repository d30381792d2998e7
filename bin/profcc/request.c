#include "bin/profcc/request.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/spelling.h"

#define OPTIONS_VARIABLE "PROFCC_OPTIONS"

static const char *const compiler_variables[] = {"PROFCC_CC", "PROFCC_CXX", "PROFCC_FC"};

enum option_kind {
    SWITCH,
    VALUE,
    VALUES,
    OPTIONAL_VALUES
};

#define AT(field) offsetof(struct request, field)

static const struct option {
    const char *name, *value;
    enum option_kind kind;
    size_t offset;
    const char *help;
} options[] = {
    {"--functions", "", SWITCH, AT(functions), "time every function, through the compiler's hooks"},
    {"--source", "", SWITCH, AT(source), "time every function of C and C++, in a rewritten copy"},
    {"--loops", "[=PATTERN]", OPTIONAL_VALUES, AT(loops),
     "--source, and the outer loops of all or some functions"},
    {"--statement", "=FILE:LINE", VALUES, AT(statements),
     "--source, and the statement that starts there; repeatable"},
    {"--select", "=FILE", VALUE, AT(selection), "what to time and what to leave out"},
    {"--explain", "", SWITCH, AT(explain), "say what --source leaves untimed, and why"},
    {"--keep", "=DIR", VALUE, AT(keep), "leave the rewritten copies in DIR"},
    {"--no-database", "", SWITCH, AT(without_database), "store nothing for `pprof source`"},
    {"--mpi", "=NAME", VALUE, AT(mpi), "another MPI that configure found, or none"},
    {"--compiler", "=COMMAND", VALUE, AT(compiler), "any compiler, with or without MPI"},
    {"--help", "", SWITCH, AT(help), "this text"},
};

static const struct option *find_option(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *end = after(word, options[i].name);
        if (end && (!*end || (*end == '=' && !same(options[i].name, "--help"))))
            return &options[i];
    }
    return NULL;
}

/* The compiler would reject such a word too, but could not say what was meant. */
static void reject_misspelling(const char *word)
{
    const char *name = pool_copy(&texts, word, strcspn(word, "="));
    for (size_t i = 0; after(name, "--") && i < COUNT_OF(options); i++)
        if (spelling_distance(name, options[i].name) == 1 && !same(name, options[i].name))
            give_up("unknown option %s; did you mean %s?", name, options[i].name);
}

static void store(struct request *request, const struct option *option, const char *value)
{
    void *field = (char *)request + option->offset;
    if (option->kind == SWITCH && value)
        give_up("%s takes no value; choose functions with --select=FILE", option->name);
    if (option->kind == OPTIONAL_VALUES && !value)
        value = "*";
    if (option->kind != SWITCH && (!value || !*value))
        give_up("%s needs a value: %s%s", option->name, option->name, option->value);
    if (option->kind == SWITCH)
        *(bool *)field = true;
    else if (option->kind == VALUE)
        *(const char **)field = value;
    else
        words_add(field, value);
}

static void take_words(struct request *request, const struct word_list *words)
{
    const char *mpi = request->mpi, *compiler = request->compiler;
    request->mpi = request->compiler = NULL;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        bool is_passed_on = i > 0 && is_among(words->items[i - 1], "-X* -mllvm -o");
        const struct option *option = is_passed_on ? NULL : find_option(word);
        if (!option) {
            if (!is_passed_on)
                reject_misspelling(word);
            words_add(&request->rest, word);
            continue;
        }
        const char *value = strchr(word, '=');
        if (value)
            value++;
        else if ((option->kind == VALUE || option->kind == VALUES) && i + 1 < words->count &&
                 words->items[i + 1][0] != '-')
            value = words->items[++i];
        store(request, option, value);
    }
    /* Either flag overrules both variables. */
    if (!request->mpi && !request->compiler) {
        request->mpi = mpi;
        request->compiler = compiler;
    }
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void check_statement(const char *place)
{
    const char *colon = strrchr(place, ':');
    char *end = NULL;
    if (!colon || colon == place || strtol(colon + 1, &end, 10) < 1 || *end)
        give_up("--statement takes a file and a line, as in solver.c:120, not '%s'", place);
}

void request_parse(struct request *request, int count, char **words)
{
    const char *name = program_invocation_short_name;
    *request = (struct request){.mpi = variable("PROFCC_MPI")};
    if (strstr(name, "cxx") || strstr(name, "++"))
        request->language = LANGUAGE_CXX;
    else if (strstr(name, "proffc") || strstr(name, "fort") || strstr(name, "f90"))
        request->language = LANGUAGE_FORTRAN;
    request->compiler = variable(compiler_variables[request->language]);

    struct word_list usual = {0}, given = {0};
    const char *usual_text = variable(OPTIONS_VARIABLE);
    words_split(&usual, usual_text ? usual_text : "");
    take_words(request, &usual);
    if (request->rest.count)
        give_up(OPTIONS_VARIABLE " holds '%s', which is not among the options in `%s --help`",
                request->rest.items[0], name);
    bool usually_functions = request->functions, usually_source = request->source;
    request->functions = request->source = false;
    for (int i = 0; i < count; i++)
        words_expand(&given, words[i]);
    take_words(request, &given);
    free(usual.items);
    free(given.items);

    if (!request->functions && !request->source) {
        request->functions = usually_functions;
        request->source = usually_source;
    }
    request->source |= request->loops.count || request->statements.count;
    if (request->functions && request->source)
        give_up("--functions together with --source, --loops or --statement would time each "
                "function twice; leave out --functions");
    for (size_t i = 0; i < request->statements.count; i++)
        check_statement(request->statements.items[i]);
}

void request_print_help(const struct request *request)
{
    static const char *const stands_for[] = {"mpicc", "mpicxx", "mpif90"};
    printf("Usage: %s [options] [the compiler's options and files]\n\n"
           "Stands in for %s, and adds profmpi's header and library.\n\nOptions:\n",
           program_invocation_short_name, stands_for[request->language]);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        printf("  %-22s %s\n", TEXT("%s%s", options[i].name, options[i].value), options[i].help);
    printf("  %-22s %s\n\n", "-show", "print the compiler's command instead of running it");
    printf("%s may hold these options, PROFCC_MPI the MPI and %s the compiler.\n", OPTIONS_VARIABLE,
           compiler_variables[request->language]);
}
