#include "pprof/structure/loop.h"

void loop_reader_open(struct loop_reader *reader, const struct loop *loop)
{
    *reader = (struct loop_reader){.loop = loop, .cutter.rule = &loop->rule, .previous.time = -1};
    if (loop->source == LOOP_OF_CALLS || loop->source == LOOP_OF_TIMERS) {
        reader->steps = step_reader_open(&loop->vocabulary, loop->alphabet, loop->vocabulary.from);
        reader->previous = (struct step){.time = loop->opening, .stretch = NO_INDEX};
    }
}

static bool next_found_cut(struct loop_reader *reader, struct step *cut)
{
    struct cutter *cutter = &reader->cutter;
    if (reader->next_cut == cutter->cuts.count)
        reader->next_cut = cutter->cuts.count = 0;
    for (struct step step; !cutter->cuts.count && !reader->is_drained;) {
        if ((reader->is_drained = !step_reader_next(&reader->steps, &step)))
            cutter_finish(cutter);
        else
            cutter_feed(cutter, step);
    }
    if (cutter->cuts.count)
        *cut = cutter->cuts.items[reader->next_cut++].step;
    return cutter->cuts.count > 0;
}

static bool next_cut(struct loop_reader *reader, struct step *cut)
{
    const struct loop *loop = reader->loop;
    if (!reader->steps.vocabulary) {
        if (reader->next_cut == loop->given_cuts.count)
            return false;
        *cut = (struct step){.time = loop->given_cuts.items[reader->next_cut++]};
        return true;
    }
    if (reader->is_closed)
        return false;
    while (next_found_cut(reader, cut) && cut->time <= loop->to)
        if (cut->time >= loop->from)
            return true;
    reader->is_closed = true;
    *cut = (struct step){.time = loop->closing, .stretch = reader->previous.stretch};
    return loop->closing >= 0;
}

bool loop_reader_next(struct loop_reader *reader, struct instance *iteration)
{
    for (struct step cut; next_cut(reader, &cut);) {
        struct step start = reader->previous;
        reader->previous = cut;
        if (start.time >= 0 && start.time < cut.time &&
            (start.stretch == cut.stretch || start.stretch == NO_INDEX)) {
            *iteration = (struct instance){start.time, cut.time};
            return true;
        }
    }
    return false;
}

void loop_reader_close(struct loop_reader *reader)
{
    step_reader_close(&reader->steps);
    cutter_free(&reader->cutter);
}
