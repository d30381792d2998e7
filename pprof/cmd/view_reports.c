#include "pprof/cmd/view_reports.h"

#include <stdlib.h>

#include "pprof/cmd/processes.h"
#include "pprof/view/digest.h"
#include "pprof/view/routes.h"

/* None of these writes a file, names one, or steers a job. */
#define SERVED_REPORTS                                                                             \
    "flat,callpath,summary,groups,phases,nodes,mpi,comm,io,efficiency,events,info,heap,messages,"  \
    "collectives,transfers,waits,critical,watch,samples,bursts,iterations,fold,diff,predict,"      \
    "advise"
#define SERVED_OPTIONS                                                                             \
    "from,to,ranks,by,total,sort,reverse,limit,group,sites,depth,threshold,subtree,invert,"        \
    "over-time,points,at,leaks,churn,in-flight,lines,objects,region,metric,inclusive,ideal,"       \
    "latency,bandwidth,cpu-speed,scale,balance,tree,inlined,cluster,mode,period"
#define OTHER_PARAMETERS "token,run,pair," DIGEST_PARAMETERS

struct line {
    struct words words;
    struct pool pool;
};

static bool add_options(struct line *line, const struct request *request, struct messages *messages)
{
    for (size_t i = 0; i < request->parameters.count; i++) {
        const struct parameter *given = &request->parameters.items[i];
        if (list_has(OTHER_PARAMETERS, given->name))
            continue;
        if (!list_has(SERVED_OPTIONS, given->name))
            return FAIL(messages, "the viewer does not pass --%s to a report", given->name);
        /* In one word, so that no value can pass for an option or a path. */
        const struct option *option = options;
        while (option->name && strcmp(option->name, given->name) != 0)
            option++;
        bool is_switch = !given->value && option->name && !option_takes_value(option);
        LIST_APPEND(line->words.list,
                    pool_printf(&line->pool, "--%s%s%s", given->name, is_switch ? "" : "=",
                                given->value ? given->value : ""));
    }
    return true;
}

static void add_run(struct line *line, const struct served_run *run)
{
    LIST_APPEND(line->words.list, pool_printf(&line->pool, "%s%s",
                                              strchr(run->folder, '/') ? "" : "./", run->folder));
}

/* `diff` takes both runs, or else the two ranks in `pair`. */
static bool add_subjects(struct line *line, const struct served *served,
                         const struct request *request, struct messages *messages)
{
    const struct served_run *run = served_run_for(served, request, messages);
    const char *pair = request_value(request, "pair");
    if (!run)
        return false;
    LIST_APPEND(line->words.list, "--");
    add_run(line, run);
    if (strcmp(line->words.list.items[0], "diff") != 0)
        return true;
    if (!pair && served->run_count > 1)
        add_run(line, &served->runs[run == served->runs]);
    if (!pair)
        return served->run_count > 1 || FAIL(messages, "`pprof view A B` compares two runs");
    char first[11], second[11];
    int end = 0;
    if (sscanf(pair, "%10[0-9],%10[0-9]%n", first, second, &end) != 2 || pair[end])
        return FAIL(messages, "pair takes two ranks, as in 0,1, not '%s'", pair);
    LIST_APPEND(line->words.list, pool_printf(&line->pool, "%s", first));
    LIST_APPEND(line->words.list, pool_printf(&line->pool, "%s", second));
    return true;
}

static void copy_words(struct words *to, const struct words *from)
{
    for (size_t i = 0; i < from->list.count; i++)
        LIST_APPEND(to->list, from->list.items[i]);
}

/* A command within the user's own, which lends it the way to show names and find symbols. */
static bool parse_inner(struct command *inner, const struct line *line, const struct query *outer,
                        struct messages *messages)
{
    *inner = (struct command){.format = "json"};
    bool valid = command_parse(inner, (int)line->words.list.count, (char **)line->words.list.items,
                               messages);
    inner->query.names = outer->names;
    copy_words(&inner->query.skip, &outer->skip);
    copy_words(&inner->query.symbol_folders, &outer->symbol_folders);
    return valid;
}

static void line_free(struct line *line)
{
    free(line->words.list.items);
    pool_free(&line->pool);
}

static void give_orders(const struct request *request, const struct line *line)
{
    struct buffer orders = {0};
    wire_put_text(&orders, request->text);
    for (size_t i = 0; i < line->words.list.count; i++)
        wire_put_text(&orders, line->words.list.items[i]);
    team_give_orders(&orders);
    buffer_free(&orders);
}

static bool make(const struct served *served, const struct request *request,
                 const struct line *line, struct renderer *renderer)
{
    struct command inner;
    bool made = parse_inner(&inner, line, served->command, renderer->messages);
    if (made) {
        struct messages said = {0};
        give_orders(request, line);
        divert_messages(&said);
        made = command_make_reports(&inner, renderer) != EXIT_NO_REPORT;
        divert_messages(NULL);
        messages_join(renderer->messages, &said);
        messages_clear(&said);
    }
    command_free(&inner);
    return made;
}

bool view_report(const struct served *served, const struct request *request,
                 struct renderer *renderer)
{
    const char *name = request->route + strlen(REPORT_ROUTE);
    if (!list_has(SERVED_REPORTS, name))
        return FAIL(renderer->messages, "the viewer does not serve a report called '%s'", name);
    struct line line = {0};
    LIST_APPEND(line.words.list, name);
    bool made = add_options(&line, request, renderer->messages) &&
                add_subjects(&line, served, request, renderer->messages) &&
                make(served, request, &line, renderer);
    line_free(&line);
    return made;
}

/* Leaves the next orders in the buffer, or nothing. */
static void follow_orders(const struct query *outer, struct buffer *orders,
                          struct messages *messages)
{
    struct buffer given = *orders;
    struct cursor in = buffer_cursor(&given);
    struct request request;
    struct line line = {0};
    request_parse(&request, wire_take_text(&in));
    while (cursor_left(&in))
        LIST_APPEND(line.words.list, wire_take_text(&in));
    struct command inner;
    parse_inner(&inner, &line, outer, messages);
    struct renderer json = {.messages = messages};
    struct digest digest;
    render_as_json(&json);
    digest_start(&digest, &request, 0, &json);
    *orders = command_follow(&inner, digest_is_asked_for(&request) ? &digest.renderer : &json);
    digest_free(&digest);
    command_free(&inner);
    line_free(&line);
    request_free(&request);
    buffer_free(&given);
    messages_clear(messages);
}

void view_serve(const struct query *outer, struct buffer *orders, struct messages *messages)
{
    while (orders->size)
        follow_orders(outer, orders, messages);
}
