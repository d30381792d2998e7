/* Has a JVM load our agent. */
#ifndef BIN_JAVA_H
#define BIN_JAVA_H

#include "lib/base/settings.h"

/* Returns the command to run in place of `words`. `folder` holds the libraries. */
char **java_add_agent(char **words, const char *folder, const struct settings *settings);

#endif
