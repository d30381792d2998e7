/* What a client asks for, as in "report/flat?total&from=2.5". */
#ifndef PPROF_VIEW_REQUEST_H
#define PPROF_VIEW_REQUEST_H

#include <stdbool.h>

#include "lib/base/buffer.h"
#include "pprof/util/memory.h"
#include "pprof/util/messages.h"
#include "pprof/util/rank_set.h"

struct parameter {
    const char *name;
    const char *value; /* NULL without an '=' */
};

struct request {
    const char *text; /* as it came */
    const char *route;
    LIST(struct parameter) parameters;
    struct pool pool;
};

/* False if an escape is malformed or stands for a NUL. Free the request either way. */
bool request_parse(struct request *request, const char *text);
void request_free(struct request *request);

/* The last of that name: NULL if there is none, and "" if it has no value. */
const char *request_value(const struct request *request, const char *name);

/* Adds those of the parameter `ranks`, if it is there. False, with an error, if it is bad. */
bool request_ranks(const struct request *request, struct rank_set *ranks,
                   struct messages *messages);

/* Appends a text as a parameter's value. */
void request_escape(struct buffer *out, const char *text);

#endif
