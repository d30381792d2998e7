#include "pprof/view/routes.h"

#include "pprof/view/digest.h"
#include "pprof/view/scene.h"

static void answer_report(struct exchange *exchange)
{
    const struct served *served = exchange->served;
    struct renderer *json = exchange_begin(exchange, "rows");
    if (!digest_is_asked_for(exchange->request)) {
        served->report(served, exchange->request, json);
        return;
    }
    struct digest digest;
    if (digest_start(&digest, exchange->request, exchange->run->study.run.size, json))
        served->report(served, exchange->request, &digest.renderer);
    digest_free(&digest);
}

static const struct route {
    const char *name;
    void (*answer)(struct exchange *exchange);
    void (*draw)(struct exchange *exchange, const struct scene *scene); /* instead */
} routes[] = {
    {"run", .answer = answer_run},       {"heap", .answer = answer_heap},
    {"source", .answer = answer_source}, {"timeline", .draw = answer_timeline},
    {"links", .draw = answer_links},     {"path", .draw = answer_path},
    {"depth", .draw = answer_depth},     {"stack", .draw = answer_stack},
    {"counter", .draw = answer_counter},
};

static const struct route *route_for(const struct request *request)
{
    static const struct route report_route = {REPORT_ROUTE, .answer = answer_report};
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].name, request->route) == 0)
            return &routes[i];
    return request_is_for_report(request) ? &report_route : NULL;
}

static void follow(const struct route *route, struct exchange *exchange)
{
    if (route->answer) {
        route->answer(exchange);
        return;
    }
    struct scene scene;
    if (scene_open(&scene, exchange))
        route->draw(exchange, &scene);
    scene_close(&scene);
}

/* What was opened at the start is out of date by now. */
static void follow_on_fresh_run(const struct route *route, struct exchange *exchange)
{
    struct served_run fresh;
    if (served_run_open(&fresh, exchange->run->folder, &exchange->run->query)) {
        exchange->run = &fresh;
        follow(route, exchange);
    } else {
        messages_join(&exchange->messages, &fresh.messages);
    }
    served_run_close(&fresh);
}

struct reply routes_answer(struct served *served, const struct request *request)
{
    const struct route *route = route_for(request);
    if (!route)
        return reply_refusal(HTTP_NOT_FOUND, "there is no such route");
    struct exchange exchange;
    exchange_start(&exchange, served, request);
    const struct served_run *run = served_run_for(served, request, &exchange.messages);
    exchange.run = run ? &served->runs[run - served->runs] : NULL;
    if (run && run->is_running && !request_is_for_report(request))
        follow_on_fresh_run(route, &exchange);
    else if (run)
        follow(route, &exchange);
    return exchange_finish(&exchange, HTTP_BAD_REQUEST);
}
