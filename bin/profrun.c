/* profrun: starts a program with the profiler preloaded. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "bin/preload.h"
#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/base/launcher.h"
#include "lib/base/message.h"
#include "lib/base/settings.h"
#include "lib/base/spelling.h"
#include "lib/base/version.h"
#include "lib/features/counters/events.h"

#define EXIT_USAGE 2
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127
#define LINGER_MS 500

static const char *const other_flags[] = {"config", "list-counters", "help", "version"};

/* Every rank usually makes the same mistake. The one that gets a socket name for it speaks for its
 * host, and stays until the others have tried. */
static void say_once(const char *text)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "profmpi-%" PRIx64,
             hash_mix(launcher()->job, hash_text(text)));
    bool in_company = launcher()->job && launcher()->ranks > 1;
    if (!in_company ||
        bind(socket(AF_UNIX, SOCK_DGRAM, 0), (void *)&address, sizeof address) == 0 ||
        errno != EADDRINUSE)
        message("%s", text);
    if (in_company)
        sleep_milliseconds(LINGER_MS);
}

static _Noreturn PRINTF_LIKE(2) void fail(int status, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    say_once(text);
    exit(status);
}

static void print_help(void)
{
    static const char *const value_names[] = {
        [SETTING_SWITCH] = "[=on|off]", [SETTING_NUMBER] = " N",  [SETTING_PATH] = " DIR",
        [SETTING_DURATION] = " TIME",   [SETTING_SIZE] = " SIZE", [SETTING_RANKS] = " 0-3,8",
        [SETTING_WORD] = " WORD",       [SETTING_LIST] = " A,B",  [SETTING_PAIRS] = " NAME=VALUE"};
    puts("Usage: profrun [options] PROGRAM [ARGUMENTS...]\n"
         "Profiles a program without rebuilding it. Read the result with pprof.\n");
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        struct buffer flags = {0};
        if (setting->short_flag)
            buffer_printf(&flags, "-%c, ", setting->short_flag);
        const char *value_name;
        if (setting_companion(setting, &value_name))
            buffer_printf(&flags, "--%s[=%s]", setting->name, value_name);
        else if (setting->offset == offsetof(struct settings, select))
            buffer_printf(&flags, "--%s FILE", setting->name);
        else
            buffer_printf(&flags, "--%s%s", setting->name, value_names[setting->kind]);
        printf("  %-26s %s", buffer_text(&flags), setting->help);
        buffer_free(&flags);
        printf(*setting->initial ? " [%s]\n" : "%s\n", setting->initial);
    }
    puts("  --config FILE              settings, as lines like `stack-depth = 4`\n"
         "  --list-counters            the counters that work on this machine\n"
         "  --help, --version\n\n"
         "Each setting is also a variable, such as PROFMPI_STACK_DEPTH. A flag beats a\n"
         "variable, which beats the file.\n\n"
         "Examples:\n"
         "  mpiexec -n 4 profrun ./app input.dat\n"
         "  mpiexec -n 4 profrun -o runs --counters PAPI_TOT_INS,PAPI_TOT_CYC ./app\n"
         "  mpiexec -n 4 profrun --stack-depth 8 ./solver");
}

static void print_counter(const char *name, const char *description)
{
    /* Many native events describe themselves by their name. */
    printf("%-42s %.*s\n", name, (int)strcspn(description, "\n"),
           strstr(name, description) ? "" : description);
}

static void list_counters(void)
{
    const char *problem = events_list(print_counter);
    if (problem)
        message("PAPI's events are missing: %s", problem);
}

/* The program may be a script that changes folder before it starts the real one. */
static void export_path(const char *variable, const char *path)
{
    char folder[PATH_MAX], absolute[PATH_MAX];
    bool known = getcwd(folder, sizeof folder) && join_path(absolute, folder, path);
    setenv(variable, known ? absolute : path, 1);
}

static void export_setting(const struct setting *setting, const char *value)
{
    static struct settings flagged;
    struct buffer text = {0}, expected = {0};
    char variable[SETTING_NAME_SIZE];
    setting_variable(setting, variable);
    /* A repeated list adds to the earlier ones, and pairs add to the variable's too. */
    if (setting->kind == SETTING_LIST)
        setting_format(setting, &flagged, &text);
    if (setting->kind == SETTING_PAIRS && !*((char *)&flagged + setting->offset) &&
        getenv(variable))
        setting_parse(setting, getenv(variable), &flagged, &(struct buffer){.failed = true});
    buffer_printf(&text, "%s%s", text.size ? "," : "", value);
    if (!setting_parse(setting, buffer_text(&text), &flagged, &expected))
        fail(EXIT_USAGE, "--%s %.200s: it must be %s", setting->name, value,
             buffer_text(&expected));

    buffer_clear(&text);
    setting_format(setting, &flagged, &text);
    if (setting->kind == SETTING_PATH)
        export_path(variable, buffer_text(&text));
    else
        setenv(variable, buffer_text(&text), 1);
    buffer_free(&text);
}

/* The value of --sample=500 is its companion's. So is that of --sample=1, but not --sample=on. */
static void export_flag(const struct setting *setting, const char *value)
{
    static struct settings trial;
    struct buffer unused = {.failed = true};
    const struct setting *companion = setting_companion(setting, NULL);
    if (companion &&
        (!setting_parse(setting, value, &trial, &unused) ||
         (companion->kind == SETTING_NUMBER && setting_parse(companion, value, &trial, &unused)))) {
        export_setting(companion, value);
        value = "on";
    }
    export_setting(setting, value);
}

static _Noreturn void refuse_flag(const char *word, const char *name)
{
    if (strcmp(word, "-n") == 0 || strcmp(word, "-np") == 0)
        fail(EXIT_USAGE,
             "%s is mpiexec's option, and profrun goes after it: mpiexec %s 4 profrun ./app", word,
             word);
    const char *nearest = setting_nearest(name)->name;
    for (size_t i = 0; i < LENGTH_OF(other_flags); i++)
        if (spelling_distance(name, other_flags[i]) < spelling_distance(name, nearest))
            nearest = other_flags[i];
    fail(EXIT_USAGE, "profrun has no option %.200s; did you mean --%s? See profrun --help.", word,
         nearest);
}

static const struct setting *setting_for_short_flag(char flag)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (setting->short_flag == flag)
            return setting;
    return NULL;
}

static void run_informative_flag(const char *word)
{
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        print_help();
    else if (strcmp(word, "--version") == 0)
        puts("profrun (profmpi) " PROFMPI_VERSION);
    else if (strcmp(word, "--list-counters") == 0)
        list_counters();
    else
        return;
    exit(0);
}

/* Takes one option from `words`, and returns what follows it. */
static char **take_option(char **words)
{
    const char *word = *words++;
    run_informative_flag(word);
    char name[SETTING_NAME_SIZE];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    const struct setting *setting = setting_named(name);
    if (word[1] != '-') {
        setting = setting_for_short_flag(word[1]);
        value = word[2] ? word + 2 + (word[2] == '=') : NULL;
    } else if (strncmp(name, "no-", 3) == 0 && !value && (setting = setting_named(name + 3))) {
        value = "off";
        setting = setting->kind == SETTING_SWITCH ? setting : NULL;
    }
    if (!setting && strcmp(name, "config") != 0)
        refuse_flag(word, name);

    if (!value)
        value = setting && setting->kind == SETTING_SWITCH ? "on" : *words++;
    if (!value)
        fail(EXIT_USAGE, "%s needs a value; see profrun --help", word);
    if (setting)
        export_flag(setting, value);
    else if (access(value, R_OK) == 0)
        export_path(CONFIG_VARIABLE, value);
    else
        fail(EXIT_USAGE, "--config %s: %s", value, strerror(errno));
    return words;
}

/* The runtime has the last word, and says what is wrong once for the whole job. */
static PRINTF_LIKE(1) void stay_silent(const char *format, ...)
{
    (void)format;
}

static void anchor_paths(const struct settings *settings)
{
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        const char *path = (const char *)settings + setting->offset;
        if (setting->kind != SETTING_PATH || path[0] == '\0' || path[0] == '/')
            continue;
        char variable[SETTING_NAME_SIZE];
        setting_variable(setting, variable);
        export_path(variable, path);
    }
    const char *config = getenv(CONFIG_VARIABLE);
    if (config && *config)
        export_path(CONFIG_VARIABLE, config);
}

int main(int argc, char **argv)
{
    char **words = argv + (argc > 0);
    while (*words && (*words)[0] == '-' && (*words)[1] && strcmp(*words, "--") != 0)
        words = take_option(words);
    if (*words && strcmp(*words, "--") == 0)
        words++;
    if (!*words)
        fail(EXIT_USAGE,
             "name the program to run, as in `mpiexec -n 4 profrun ./app`; see profrun --help");

    struct settings settings;
    settings_load(&settings, stay_silent);
    anchor_paths(&settings);
    words = preload_prepare(words, &settings);
    execvp(words[0], words);
    int error = errno;
    bool is_here = error == ENOENT && !strchr(words[0], '/') && access(words[0], X_OK) == 0;
    if (is_here) {
        /* mpiexec looks in the working directory too, so command lines rely on that. */
        char path[PATH_MAX];
        if (join_path(path, ".", words[0]))
            execvp(path, words);
        error = errno;
    }
    fail(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, "cannot run %s: %s", words[0],
         strerror(error));
}
