#include "bin/profcc/toolchain.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bin/prefix.h"
#include "bin/profcc/child.h"
#include "config.h"
#include "lib/base/files.h"

/* These decide what a compiler predefines, and where it looks for headers. */
#define DIALECT_OPTIONS                                                                            \
    "-std=* --std=* -ansi -stdlib=* -nostdinc* --sysroot* -isysroot -B -target --target=* -m32 "   \
    "-m64 --gcc-toolchain=* -fopenmp -fopenmp=* -cc=* -cxx=* -fc=*"

static const struct mpi {
    const char *name, *abi;
    const char *compilers[LANGUAGE_COUNT];
} mpis[] = {
#ifdef MPI_COMPILER_ROWS
    MPI_COMPILER_ROWS
#endif
    {"none", "", {"cc", "c++", "gfortran"}},
};

#define NO_MPI (&mpis[COUNT_OF(mpis) - 1])

static const struct mpi *find_mpi(const char *name)
{
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(mpis); i++) {
        if (strcasecmp(mpis[i].name, name) == 0) {
            buffer_free(&names);
            return &mpis[i];
        }
        buffer_printf(&names, "%s%s", i ? ", " : "", mpis[i].name);
    }
    give_up("no MPI is called '%s'; choose from %s, or name its wrapper with --compiler=COMMAND",
            name, buffer_text(&names));
}

/* Runs the compiler on an empty file. False if it fails. */
static bool ask(const struct toolchain *toolchain, const struct word_list *options,
                const char *question, struct buffer *answer)
{
    struct word_list command = {0};
    words_add_all(&command, &toolchain->command);
    words_add_all(&command, options);
    words_split(&command, TEXT("%s /dev/null", question));
    int status = child_run(&command, CAPTURE_BOTH, answer);
    free(command.items);
    return status == 0;
}

/* The first set that suits the mpi.h which a compiler finds, or NULL. */
static const struct mpi *set_for_header(const struct toolchain *toolchain,
                                        const struct word_list *options)
{
    struct buffer macros = {0};
    bool answered = ask(toolchain, options, "-E -dM -include mpi.h -x c", &macros);
    const char *abi = strstr(buffer_text(&macros), "#define OPEN_MPI ") ? "openmpi" : "mpich";
    buffer_free(&macros);
    for (const struct mpi *mpi = mpis; answered && mpi != NO_MPI; mpi++)
        if (same(mpi->abi, abi))
            return mpi;
    return NULL;
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* The first folder of PATH with an mpicc that is not this program, or NULL. */
static const char *folder_of_mpicc(void)
{
    const char *search = getenv("PATH");
    char *rest = search ? pool_copy(&texts, search, strlen(search)) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = TEXT("%s/mpicc", folder);
        if (*folder && access(path, X_OK) == 0 && !is_same_file(path, "/proc/self/exe"))
            return folder;
    }
    return NULL;
}

/* That of the mpicc on PATH: under another MPI's mpiexec, each rank would run as a job of one. */
static struct mpi usual_mpi(enum language language)
{
    static const char *const names[] = {"mpicc", "mpicxx", "mpif90"};
    const char *folder = mpis == NO_MPI ? NULL : folder_of_mpicc();
    if (!folder)
        return mpis[0];
    const char *mpicc = TEXT("%s/mpicc", folder);
    for (const struct mpi *mpi = mpis; mpi != NO_MPI; mpi++)
        if (is_same_file(mpi->compilers[LANGUAGE_C], mpicc))
            return *mpi;

    /* One that configure did not see, as after `module load`. It may be a script that calls us. */
    struct toolchain unknown = {0};
    words_add(&unknown.command, mpicc);
    setenv(NESTING_VARIABLE, mpicc, 1);
    const struct mpi *set = set_for_header(&unknown, &(struct word_list){0});
    free(unknown.command.items);
    struct mpi mpi = set ? *set : mpis[0];
    const char *wrapper = TEXT("%s/%s", folder, names[language]);
    if (set && access(wrapper, X_OK) == 0)
        mpi.compilers[language] = wrapper;
    return mpi;
}

void toolchain_choose(struct toolchain *toolchain, const struct request *request)
{
    char prefix[PATH_MAX];
    if (!find_prefix(prefix))
        give_up("cannot find its own folder, since /proc is not mounted");
    *toolchain = (struct toolchain){.prefix = TEXT("%s", prefix), .is_named = request->compiler};
    struct mpi mpi = request->mpi        ? *find_mpi(request->mpi)
                     : request->compiler ? *NO_MPI
                                         : usual_mpi(request->language);
    if (*mpi.abi)
        toolchain->mpi = mpi.name;
    if (!request->compiler && !*mpi.compilers[request->language])
        give_up("configure found no wrapper of %s for this language; name one with "
                "--compiler=COMMAND",
                mpi.name);
    if (!request->compiler)
        words_add(&toolchain->command, mpi.compilers[request->language]);
    else if (strchr(request->compiler, '/') && access(request->compiler, X_OK) == 0)
        words_add(&toolchain->command, request->compiler);
    else
        words_split(&toolchain->command, request->compiler);
    if (!toolchain->command.count)
        give_up("--compiler needs a value: --compiler=COMMAND");
}

/* The MPI library that a named compiler would link by itself, or NULL. */
static const char *implied_mpi_library(const struct toolchain *toolchain)
{
    struct buffer answer = {0};
    struct word_list words = {0};
    const char *found = NULL;
    ask(toolchain, &words, "-### -x c", &answer);
    for (char *rest = answer.bytes, *word; (word = strsep(&rest, " \n\""));)
        if (names_mpi_library(word))
            found = TEXT("%s", word);
    buffer_free(&answer);
    return found;
}

bool toolchain_has_mpi(const struct toolchain *toolchain)
{
    if (!toolchain->is_named)
        return toolchain->mpi;
    return after(base_name(toolchain->command.items[0]), "mpi") || implied_mpi_library(toolchain);
}

/* Each set has an archive of its own, and the wrong one would crash the program. */
static const char *set_for_static_link(const struct toolchain *toolchain, const struct line *line)
{
    if (toolchain->mpi)
        return toolchain->mpi;
    struct word_list options = {0};
    line_pick(line, "-I -isystem", &options);
    const struct mpi *set = set_for_header(toolchain, &options);
    free(options.items);
    if (set)
        return set->name;
    give_up("a static link must know its MPI; add --mpi=NAME, with a name from configure");
}

const char *toolchain_library(const struct toolchain *toolchain, const struct line *line)
{
    bool uses_mpi = toolchain->mpi || line_first_mpi_library(line) < line->arguments.count;
    if (!uses_mpi && !toolchain_has_mpi(toolchain))
        return "prof";
    if (COUNT_OF(mpis) == 1) {
        WARN("profmpi was built without MPI, so MPI calls are not measured");
        return "prof";
    }
    return line->is_static ? TEXT("profmpi-%s", set_for_static_link(toolchain, line)) : "profmpi";
}

static const char *macro_value(const char *answer, const char *name)
{
    const char *start = TEXT("#define %s ", name), *found = strstr(answer, start);
    if (!found)
        return NULL;
    found += strlen(start);
    return pool_copy(&texts, found, strcspn(found, "\r\n"));
}

/* gcc and libclang differ in their defaults, and in which names of standards they know. */
static const char *standard_of(const char *answer, enum language language)
{
    static const struct {
        long last;
        const char *name;
    } c[] = {{199409, "89"}, {199901, "99"}, {201112, "11"}, {201710, "17"}, {LONG_MAX, "2x"}},
      cxx[] = {{199711, "++98"}, {201103, "++11"}, {201402, "++14"},
               {201703, "++17"}, {202002, "++2a"}, {LONG_MAX, "++2b"}};
    bool is_cxx = language == LANGUAGE_CXX;
    const char *version = macro_value(answer, is_cxx ? "__cplusplus" : "__STDC_VERSION__");
    long date = version ? strtol(version, NULL, 10) : 0;
    size_t row = 0;
    while (date > (is_cxx ? cxx : c)[row].last)
        row++;
    return TEXT("%s%s", macro_value(answer, "__STRICT_ANSI__") ? "c" : "gnu",
                (is_cxx ? cxx : c)[row].name);
}

static void read_folders(const char *answer, struct word_list *folders)
{
    const char *line = strstr(answer, "#include <...>");
    while (line && (line = strchr(line, '\n')) && *++line == ' ')
        if (line[1] == '/')
            words_add(folders, pool_copy(&texts, line + 1, strcspn(line + 1, "\n")));
}

const struct dialect *toolchain_dialect(const struct toolchain *toolchain, const struct line *line,
                                        enum language language)
{
    static struct dialect dialects[LANGUAGE_COUNT];
    static bool asked[LANGUAGE_COUNT];
    struct dialect *dialect = &dialects[language];
    if (asked[language])
        return dialect;
    asked[language] = true;

    /* The folders in CPATH are the user's own, like those of -I. */
    const char *own_folders = getenv("CPATH");
    own_folders = own_folders ? TEXT("%s", own_folders) : NULL;
    unsetenv("CPATH");
    struct buffer answer = {0};
    struct word_list options = {0};
    line_pick(line, DIALECT_OPTIONS, &options);
    bool answered = ask(toolchain, &options,
                        language == LANGUAGE_CXX ? "-E -dM -v -x c++" : "-E -dM -v -x c", &answer);
    if (own_folders)
        setenv("CPATH", own_folders, 1);

    const char *text = buffer_text(&answer);
    if (answered && macro_value(text, "__STDC__")) {
        *dialect = (struct dialect){.is_known = true,
                                    .is_clang = macro_value(text, "__clang__"),
                                    .standard = standard_of(text, language),
                                    .openmp = macro_value(text, "_OPENMP")};
        read_folders(text, &dialect->system_folders);
    }
    buffer_free(&answer);
    free(options.items);
    return dialect;
}
