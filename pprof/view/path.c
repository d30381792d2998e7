/* The route `path`: the critical path through a scene, with at most one stretch for a column. */
#include "pprof/replay/critical.h"
#include "pprof/view/routes.h"
#include "pprof/view/scene.h"

struct tracer {
    const struct scene *scene;
    struct table table;
};

static void put_stretch(void *state, const struct stretch *stretch)
{
    struct tracer *tracer = state;
    const struct scene *scene = tracer->scene;
    if (scene_column_at(scene, stretch->from) == scene_column_at(scene, stretch->to))
        return;
    scene_put_thread(scene, &tracer->table, stretch->thread);
    TABLE_PUT(&tracer->table, moment(stretch->from), moment(stretch->to));
}

void answer_path(struct exchange *exchange, const struct scene *scene)
{
    struct tracer tracer = {scene,
                            exchange_table(exchange, "stretches", "row,rank,thread,from_s,to_s")};
    struct replay replay = {.trace = scene->trace, .scope = {.from = scene->from, .to = scene->to}};
    critical_path_trace(&replay, put_stretch, &tracer, &exchange->messages);
    table_finish(&tracer.table);
}
