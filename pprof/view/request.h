/* What a client asks for, as in "report/flat?total&from=2.5". */
#ifndef PPROF_VIEW_REQUEST_H
#define PPROF_VIEW_REQUEST_H

#include <stdbool.h>

#include "lib/base/buffer.h"
#include "pprof/util/memory.h"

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

/* Appends a text as a parameter's value. */
void request_escape(struct buffer *out, const char *text);

#endif
