/* One request and its answer, which is a JSON object of named tables. */
#ifndef PPROF_VIEW_EXCHANGE_H
#define PPROF_VIEW_EXCHANGE_H

#include "pprof/view/served.h"

enum http_status {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_FAILED = 500,
};

struct reply {
    enum http_status status;
    struct buffer body;
};

struct exchange {
    const struct served *served;
    const struct request *request;
    struct served_run *run; /* for the routes that read it themselves */
    struct messages messages;
    struct renderer json;
    struct buffer body;
    struct pool pool;
};

/* The exchange must stay in place. */
void exchange_start(struct exchange *exchange, const struct served *served,
                    const struct request *request);

/* Adds the table "notes". After an error that is the only one, and the status is `failure`. */
struct reply exchange_finish(struct exchange *exchange, enum http_status failure);

/* An answer that is only an error. */
struct reply reply_refusal(enum http_status status, const char *reason);

/* Starts the next table, for whatever writes to the renderer. */
struct renderer *exchange_begin(struct exchange *exchange, const char *name);

/* The same for a table of one's own, whose column names have commas between them. Finish it. */
struct table exchange_table(struct exchange *exchange, const char *name, const char *columns);

/* These leave the value alone if the parameter is absent. False, with an error, if it is bad. */
bool exchange_number(struct exchange *exchange, const char *name, double least, double most,
                     double *value);
bool exchange_count(struct exchange *exchange, const char *name, size_t most, size_t *value);

#endif
