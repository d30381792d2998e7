#include "bin/java.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bin/preload.h"
#include "lib/base/compiler.h"
#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/message.h"

#define AGENT_NAME "prof-java"
#define LARGEST_ARGUMENT_FILE (1 << 20)
#define OPTIONS_VARIABLE "JAVA_TOOL_OPTIONS"

/* The JVM ends a path at '=', and splits its variable at blanks. */
static char *agent_option(const char *path)
{
    if (!strpbrk(path, "= \t\n'\"")) {
        char *option;
        return asprintf(&option, "-agentpath:%s", path) < 0 ? NULL : option;
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(base_name(path) - path), path);
    prepend_to_variable("LD_LIBRARY_PATH", folder, ":");
    return strdup("-agentlib:" AGENT_NAME);
}

static char **with_first_argument(char **words, char *argument)
{
    size_t count = 0;
    while (words[count])
        count++;
    char **longer = calloc(count + 2, sizeof *longer);
    if (!longer) {
        free(argument);
        return words;
    }
    longer[0] = words[0];
    longer[1] = argument;
    memcpy(longer + 2, words + 1, count * sizeof *longer);
    return longer;
}

/* A JVM that is to write a class archive, or must use one, refuses to start with an agent. */
static const char *option_against_agents(const char *text)
{
    static const char *const options[] = {"-XX:ArchiveClassesAtExit",
                                          "-XX:+AutoCreateSharedArchive",
                                          "-XX:+RecordDynamicDumpInfo",
                                          "-Xshare:dump",
                                          "-XX:AOTCacheOutput",
                                          "-XX:AOTConfiguration",
                                          "-XX:AOTMode=on"};
    for (size_t i = 0; text && i < LENGTH_OF(options); i++)
        if (strstr(text, options[i]))
            return options[i];
    return NULL;
}

static const char *find_obstacle(char **words)
{
    static const char *const variables[] = {OPTIONS_VARIABLE, "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
    const char *option = NULL;
    for (size_t i = 0; i < LENGTH_OF(variables) && !option; i++)
        option = option_against_agents(getenv(variables[i]));
    for (; *words && !option; words++) {
        struct buffer file = {0};
        struct stat status;
        /* What we read from a pipe would be lost to the JVM. */
        bool is_file = **words == '@' && stat(*words + 1, &status) == 0 &&
                       S_ISREG(status.st_mode) &&
                       buffer_append_file(&file, *words + 1, LARGEST_ARGUMENT_FILE);
        option = option_against_agents(is_file ? buffer_text(&file) : *words);
        buffer_free(&file);
    }
    return option;
}

char **java_add_agent(char **words, const char *folder, const struct settings *settings)
{
    bool is_java = strcmp(base_name(words[0]), "java") == 0;
    if (!is_java && !settings->functions)
        return words;
    const char *obstacle = find_obstacle(words);
    if (obstacle) {
        if (settings->functions && launcher()->rank == 0)
            message("Java's methods are not timed: the JVM takes no agent beside %s; run without "
                    "that option",
                    obstacle);
        return words;
    }
    char path[PATH_MAX], *option;
    if (!join_path(path, folder, "profmpi/lib" AGENT_NAME ".so") || access(path, R_OK) != 0 ||
        !(option = agent_option(path))) {
        if (is_java && settings->functions && launcher()->rank == 0)
            message("Java's methods are not timed: profmpi was built without a JDK; install "
                    "default-jdk-headless and configure again");
        return words;
    }
    if (is_java)
        return with_first_argument(words, option);
    /* It may start a JVM, which will then print that it has picked this up. */
    prepend_to_variable(OPTIONS_VARIABLE, option, " ");
    free(option);
    return words;
}
