#include "pprof/view/snapshot.h"

#include "pprof/export/output_file.h"
#include "pprof/view/page.h"
#include "pprof/view/routes.h"

#define MOST_SOURCE_BYTES ((size_t)8 << 20)

void append_selection(struct buffer *out, const struct query *query)
{
    if (query->trace.from.given)
        buffer_printf(out, "&from=%.15g", query->trace.from.value);
    if (query->trace.to.given)
        buffer_printf(out, "&to=%.15g", query->trace.to.value);
    struct pool pool = {0};
    if (query->ranks.ranges.count)
        buffer_printf(out, "&ranks=%s", rank_set_text(&query->ranks, SIZE_MAX, &pool));
    pool_free(&pool);
}

/* In JSON a '<' can stand only within a string, where its escape cannot end the element. */
static void append_json(struct buffer *out, const char *json)
{
    for (size_t size; *json; json += size + (json[size] != '\0')) {
        size = strcspn(json, "<");
        buffer_append(out, json, size);
        buffer_append_text(out, json[size] ? "\\u003c" : "");
    }
}

/* A request has no character that JSON would escape. Returns the answer's size. */
static size_t put_answer(struct served *served, struct output_file *output, const char *text)
{
    struct buffer whole = {0};
    buffer_printf(&whole, "%s%s", text, strchr(text, '?') ? "" : "?");
    append_selection(&whole, output->study->query);
    struct request request;
    request_parse(&request, buffer_text(&whole));
    struct reply answer = routes_answer(served, &request);
    size_t size = answer.body.size;
    buffer_printf(&output->text, "[\"%s\", ", text);
    append_json(&output->text, buffer_text(&answer.body));
    buffer_append_text(&output->text, "],\n");
    output_file_drain(output);
    buffer_free(&answer.body);
    request_free(&request);
    buffer_free(&whole);
    return size;
}

static void put_sources(struct served *served, struct output_file *output)
{
    struct map paths = {0};
    struct buffer request = {0};
    list_sources(served, &paths);
    served->sources = &paths;
    for (size_t i = 0, bytes = 0; i < paths.count && bytes < MOST_SOURCE_BYTES; i++) {
        buffer_clear(&request);
        buffer_append_text(&request, "source?file=");
        request_escape(&request, map_key(&paths, i));
        bytes += put_answer(served, output, buffer_text(&request));
    }
    served->sources = NULL;
    buffer_free(&request);
    map_clear(&paths);
}

bool snapshot_write(struct served *served, struct study *study)
{
    struct output_file output;
    if (!output_file_open(&output, study))
        return false;
    const char *place = (const char *)page_answers().at;
    buffer_append(&output.text, viewer_page, (size_t)(place - viewer_page));
    buffer_append_text(&output.text, "[");
    struct cursor requests = page_requests();
    char *rest = pool_copy(&study->pool, requests.at, cursor_left(&requests));
    for (const char *request; (request = strsep(&rest, "\n"));)
        put_answer(served, &output, request);
    if (study->query->sources)
        put_sources(served, &output);
    buffer_append_text(&output.text, "[\"\", {}]]");
    buffer_append_text(&output.text, place);
    return output_file_close(&output);
}
