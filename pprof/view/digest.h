/* A renderer that adds up any report's rows by some of their columns, so that a table with a row
 * for each of a million ranks or pairs becomes one that fits a chart. */
#ifndef PPROF_VIEW_DIGEST_H
#define PPROF_VIEW_DIGEST_H

#include "pprof/render/render.h"
#include "pprof/view/request.h"

/* The parameters of a request that are the digest's, and not the report's. */
#define DIGEST_PARAMETERS "keys,sum,min,max,only,top,bottom"

enum digest_operation {
    DIGEST_KEY,
    DIGEST_SUM,
    DIGEST_MIN,
    DIGEST_MAX,
    DIGEST_OPERATION_COUNT
};

struct digest_field {
    enum digest_operation operation;
    size_t column;
    const char *name;
    uint64_t bin; /* ranks in each, for a key that is a rank; or 0 */
};

struct digest {
    struct renderer renderer; /* first, so that its sink leads here */
    const struct request *request;
    struct sink *out;
    struct rank_set ranks; /* outside them, no row with such a key counts; empty for all */
    uint64_t rank_count;
    LIST(struct digest_field) fields; /* the keys first; empty until a table has been seen */
    size_t key_count;
    size_t only_column; /* SIZE_MAX for none */
    const char *only_text;
    struct map rows; /* keys, to a count of rows and then the other fields, as doubles */
    bool has_failed;
    struct pool pool;
};

static inline bool digest_is_asked_for(const struct request *request)
{
    return request_value(request, "keys") != NULL;
}

/* At its end it gives one table to `out`. False, with an error. Free it either way. */
bool digest_start(struct digest *digest, const struct request *request, uint32_t job_size,
                  struct renderer *out);
void digest_free(struct digest *digest);

#endif
