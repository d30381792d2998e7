#include "pprof/view/exchange.h"

#include <errno.h>
#include <stdlib.h>

#define LARGEST_ANSWER_MIB 32
#define MOST_NOTES_OF_A_KIND 20

static const char *const severity_names[SEVERITY_COUNT] = {
    [SEVERITY_ERROR] = "error",     [SEVERITY_DAMAGE] = "warning", [SEVERITY_LOSS] = "warning",
    [SEVERITY_WARNING] = "warning", [SEVERITY_NOTE] = "note",      [SEVERITY_HINT] = "hint",
};

static ssize_t add_to_body(void *cookie, const char *bytes, size_t size)
{
    struct buffer *body = cookie;
    if (body->size + size > (size_t)LARGEST_ANSWER_MIB << 20) {
        errno = EFBIG;
        return 0;
    }
    buffer_append(body, bytes, size);
    return (ssize_t)size;
}

void exchange_start(struct exchange *exchange, const struct served *served,
                    const struct request *request)
{
    *exchange = (struct exchange){.served = served, .request = request};
    exchange->json.messages = &exchange->messages;
    exchange->json.stream =
        fopencookie(&exchange->body, "w", (cookie_io_functions_t){.write = add_to_body});
    if (!exchange->json.stream)
        out_of_memory();
    setbuf(exchange->json.stream, NULL);
    render_as_json(&exchange->json);
}

struct renderer *exchange_begin(struct exchange *exchange, const char *name)
{
    buffer_printf(&exchange->body, "%c\"%s\": ", exchange->body.size ? ',' : '{', name);
    exchange->json.has_output = false;
    return &exchange->json;
}

struct table exchange_table(struct exchange *exchange, const char *name, const char *columns)
{
    static const struct query nothing_asked;
    struct table table = {.sink = &exchange_begin(exchange, name)->sink, .query = &nothing_asked};
    char *rest = pool_copy(&exchange->pool, columns, strlen(columns));
    for (const char *column; (column = strsep(&rest, ","));)
        table_add_columns(&table, &(struct column){.name = column}, 1);
    return table;
}

static void put_notes(struct exchange *exchange)
{
    struct table table = exchange_table(exchange, "notes", "severity,text");
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        const struct map *texts = &exchange->messages.texts[severity];
        for (size_t i = 0; i < texts->count && i < MOST_NOTES_OF_A_KIND; i++)
            TABLE_PUT(&table, text_cell(severity_names[severity]), text_cell(map_key(texts, i)));
    }
    table_finish(&table);
}

struct reply exchange_finish(struct exchange *exchange, enum http_status failure)
{
    struct map *errors = &exchange->messages.texts[SEVERITY_ERROR];
    if (exchange->json.error || exchange->body.size > (size_t)(LARGEST_ANSWER_MIB - 1) << 20) {
        map_clear(errors);
        messages_add(&exchange->messages, SEVERITY_ERROR,
                     "the answer would exceed %d MiB; choose fewer ranks or a shorter window",
                     LARGEST_ANSWER_MIB - 1);
    }
    struct reply answer = {.status = errors->count ? failure : HTTP_OK};
    if (errors->count) {
        buffer_clear(&exchange->body);
        exchange->json.error = 0;
        clearerr(exchange->json.stream);
    }
    put_notes(exchange);
    buffer_append_text(&exchange->body, "}\n");
    if (exchange->body.failed)
        out_of_memory();
    fclose(exchange->json.stream);
    answer.body = exchange->body;
    buffer_free(&exchange->json.line);
    messages_clear(&exchange->messages);
    pool_free(&exchange->pool);
    return answer;
}

struct reply reply_refusal(enum http_status status, const char *reason)
{
    struct exchange exchange;
    exchange_start(&exchange, NULL, NULL);
    messages_add(&exchange.messages, SEVERITY_ERROR, "%s", reason);
    return exchange_finish(&exchange, status);
}

bool exchange_number(struct exchange *exchange, const char *name, double least, double most,
                     double *value)
{
    const char *text = request_value(exchange->request, name);
    if (!text)
        return true;
    char *end;
    *value = strtod(text, &end);
    return (end > text && !*end && *value >= least && *value <= most) ||
           FAIL(&exchange->messages, "%s takes a number from %.10g to %.10g, not '%s'", name, least,
                most, text);
}

bool exchange_count(struct exchange *exchange, const char *name, size_t most, size_t *value)
{
    double number = (double)*value;
    if (!exchange_number(exchange, name, 1, (double)most, &number))
        return false;
    *value = (size_t)number;
    return true;
}
