#include "bin/java.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bin/preload.h"
#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/message.h"

#define AGENT_NAME "prof-java"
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
    if (!longer)
        return words;
    longer[0] = words[0];
    longer[1] = argument;
    memcpy(longer + 2, words + 1, count * sizeof *longer);
    return longer;
}

char **java_add_agent(char **words, const char *folder, const struct settings *settings)
{
    bool is_java = strcmp(base_name(words[0]), "java") == 0;
    if (!is_java && !settings->functions)
        return words;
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
