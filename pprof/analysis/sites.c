#include "pprof/analysis/sites.h"

#include "lib/base/files.h"
#include "pprof/analysis/runtimes.h"

/* False if every frame of the site is skipped; the place is then the outermost of them. */
static bool choose_frame(struct study *study, uint32_t site, struct place *place,
                         const char **problem)
{
    const struct module_identity *module = catalog_module_of(&study->run.catalog, site);
    const struct resolution *resolution = study_resolve(study, site);
    *problem = resolution->problem;
    size_t at = 0;
    do {
        *place = (struct place){&resolution->frames[at], resolution->frame_count - at - 1,
                                module ? module->path : ""};
        if (!is_skipped_function(&study->query->skip, place->module, place->frame->function))
            return true;
    } while (++at < resolution->frame_count);
    return false;
}

struct place place_of_call(struct study *study, const uint32_t *frames, size_t frame_count)
{
    struct place place;
    const char *problem;
    bool chosen = choose_frame(study, frames[0], &place, &problem);
    for (size_t i = 1; i < frame_count && !chosen; i++)
        chosen = choose_frame(study, frames[i], &place, &problem);
    if (!chosen)
        messages_add(study->messages, SEVERITY_NOTE,
                     "--skip names every recorded frame of some calls, which stay on their "
                     "outermost one; record more with `profrun --stack-depth N`");
    if (problem)
        messages_add(study->messages, SEVERITY_NOTE, "%s", problem);
    return place;
}

const char *place_line(const struct source_frame *frame, struct pool *pool)
{
    return frame->line ? pool_printf(pool, "%s:%u", base_name(frame->file), frame->line) : NULL;
}

const char *place_text(const struct source_frame *frame, struct pool *pool)
{
    const char *line = place_line(frame, pool);
    return line ? pool_printf(pool, "%s at %s", frame->function, line) : frame->function;
}

const char *place_of_timer(void *context, uint32_t site, struct pool *pool)
{
    struct study *study = context;
    const struct resolution *resolution = study_resolve(study, site);
    const char *line = place_line(resolution->frames, pool);
    if (line)
        return line;
    if (!study->timer_place_problem)
        study->timer_place_problem = resolution->problem;
    const struct site *key = map_key(&study->run.catalog.sites, site);
    return symbols_offset_label(catalog_module_of(&study->run.catalog, site), key->address, pool);
}
