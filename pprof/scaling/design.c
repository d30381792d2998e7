/* Which variables the runs differ in, and whether they can answer what --at asks. */
#include <math.h>
#include <stdlib.h>

#include "pprof/scaling/experiment.h"

#define RANKS "ranks"
#define POINTS_FOR_TRUST 5
#define FARTHEST_TRUSTED 100
/* In the natural logarithm of a variable, so about this share of it. */
#define SAME_WITHIN 0.02

struct parameter {
    const char *name;
    bool is_asked;
    double asked;
    double *values; /* for each trial */
    size_t distinct;
    double smallest, largest;
};

struct design {
    struct experiment *experiment;
    struct messages *messages;
    struct pool *pool;
    size_t trial_count;
    LIST(struct parameter) parameters; /* those of --at first */
};

static struct parameter *parameter_called(struct design *design, const char *name)
{
    for (size_t i = 0; i < design->parameters.count; i++)
        if (strcmp(design->parameters.items[i].name, name) == 0)
            return &design->parameters.items[i];
    LIST_APPEND(design->parameters, (struct parameter){.name = name});
    return &design->parameters.items[design->parameters.count - 1];
}

static bool parse_target(struct design *design)
{
    const struct words *at = &design->experiment->query->comparison.at;
    for (size_t i = 0; i < at->list.count; i++) {
        const char *text = at->list.items[i] + strspn(at->list.items[i], " ");
        const char *mark = strchr(text, '=');
        double value;
        if (!mark || mark == text || !parse_number(mark + 1, &value) || value <= 0)
            return FAIL(design->messages,
                        "--at takes names and numbers above zero, as in ranks=64,n=8000, not '%s'",
                        text);
        struct parameter *parameter =
            parameter_called(design, pool_copy(design->pool, text, strcspn(text, " =")));
        if (parameter->is_asked)
            return FAIL(design->messages, "--at names %s twice; it takes one point",
                        parameter->name);
        if (strcmp(parameter->name, RANKS) == 0 && value != floor(value))
            return FAIL(design->messages, "--at takes a whole number of ranks, not '%s'", mark + 1);
        parameter->is_asked = true;
        parameter->asked = value;
    }
    return true;
}

static void list_parameters(struct design *design)
{
    parameter_called(design, RANKS);
    for (size_t i = 0; i < design->trial_count; i++) {
        const struct attributes *facts = &design->experiment->trials.items[i].facts;
        for (size_t j = 0; j < facts->pairs.count; j++)
            if (parameter_name(facts->pairs.items[j].key))
                parameter_called(design, parameter_name(facts->pairs.items[j].key));
    }
}

static const char *text_in(struct design *design, size_t trial, const char *name)
{
    const struct attributes *facts = &design->experiment->trials.items[trial].facts;
    const char *text =
        attributes_find(facts, pool_printf(design->pool, PARAMETER_PREFIX "%s", name));
    return text && strcmp(name, RANKS) != 0 ? text : facts_find(facts, name);
}

/* Such as a solver's name. A formula cannot hold it, so the runs had better agree on it. */
static void check_label(struct design *design, const char *name)
{
    const char *first = text_in(design, 0, name);
    for (size_t i = 1; i < design->trial_count; i++) {
        const char *other = text_in(design, i, name);
        if (first == other || (first && other && strcmp(first, other) == 0))
            continue;
        messages_add(design->messages, SEVERITY_WARNING,
                     "the runs differ in %s (%s, %s), which is not a number above zero in each and "
                     "so is ignored; choose among them with --where %s=VALUE",
                     name, first ? first : "none", other ? other : "none", name);
        return;
    }
}

static bool reject_value(struct design *design, const char *name, size_t trial)
{
    const char *folder = design->experiment->trials.items[trial].folder;
    const char *text = text_in(design, trial, name);
    if (text)
        return FAIL(design->messages, "%s has %s=%s, and a model needs a number above zero", folder,
                    name, text);
    struct suggestion suggestion = {.word = name};
    for (size_t i = 0; i < design->parameters.count; i++)
        if (text_in(design, trial, design->parameters.items[i].name))
            suggestion_consider(&suggestion, design->parameters.items[i].name);
    return FAIL(design->messages, "%s has no parameter '%s'; %s", folder, name,
                suggestion.best && strlen(name) > 2
                    ? pool_printf(design->pool, "did you mean '%s'?", suggestion.best)
                    : pool_printf(design->pool,
                                  "give it to each run, as in `profrun --param %s=VALUE`", name));
}

static bool read_values(struct design *design, struct parameter *parameter)
{
    double *values = pool_allocate(design->pool, design->trial_count, sizeof *values);
    parameter->values = values;
    for (size_t i = 0; i < design->trial_count; i++) {
        const char *text = text_in(design, i, parameter->name);
        if (!text || !parse_number(text, &values[i]) || values[i] <= 0) {
            parameter->distinct = 0;
            check_label(design, parameter->name);
            return !parameter->is_asked || reject_value(design, parameter->name, i);
        }
        size_t same = 0;
        while (values[same] != values[i])
            same++;
        parameter->distinct += same == i;
        parameter->smallest = i ? fmin(parameter->smallest, values[i]) : values[i];
        parameter->largest = fmax(parameter->largest, values[i]);
    }
    return true;
}

/* The logarithms of the variables that are independent, made orthonormal over the trials. Each has
 * one more value, for the target. The first is the constant. */
struct directions {
    size_t count;
    double *items[MOST_VARIABLES + 2];
};

enum dependence {
    INDEPENDENT,
    TIED_AT_TARGET_TOO,
    TIED_IN_TRIALS_ONLY
};

/* Whether the parameter is a product of powers of those before it, as n is of ranks in weak
 * scaling. */
static enum dependence add_direction(struct design *design, struct directions *directions,
                                     const struct parameter *parameter)
{
    size_t count = design->trial_count;
    double *added = pool_allocate(design->pool, count + 1, sizeof *added);
    for (size_t i = 0; i <= count; i++)
        added[i] = !parameter ? 1 : log(i < count ? parameter->values[i] : parameter->asked);
    for (size_t j = 0; j < directions->count; j++) {
        double along = 0;
        for (size_t i = 0; i < count; i++)
            along += directions->items[j][i] * added[i];
        for (size_t i = 0; i <= count; i++)
            added[i] -= along * directions->items[j][i];
    }
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += added[i] * added[i];
    if (directions->count > 1 && sqrt(squares / (double)count) < SAME_WITHIN)
        return fabs(added[count]) < 5 * SAME_WITHIN ? TIED_AT_TARGET_TOO : TIED_IN_TRIALS_ONLY;
    for (size_t i = 0; i <= count; i++)
        added[i] /= sqrt(squares);
    directions->items[directions->count++] = added;
    return INDEPENDENT;
}

struct choice {
    size_t count, independent;
    const struct parameter *chosen[MOST_VARIABLES];
    const char *names;
};

static void warn_about_reach(struct design *design, const struct parameter *parameter)
{
    double reach =
        fmax(parameter->asked / parameter->largest, parameter->smallest / parameter->asked);
    if (!parameter->is_asked)
        messages_add(
            design->messages, SEVERITY_NOTE,
            "%s is held at %.15g, its largest value in the runs; --at %s=VALUE changes that",
            parameter->name, parameter->asked, parameter->name);
    if (reach > 1 && parameter->distinct < POINTS_FOR_TRUST)
        messages_add(design->messages, parameter->distinct < 3 ? SEVERITY_WARNING : SEVERITY_NOTE,
                     "the runs have only %zu values of %s; %d or more would make its law surer",
                     parameter->distinct, parameter->name, POINTS_FOR_TRUST);
    if (reach > FARTHEST_TRUSTED)
        messages_add(design->messages, SEVERITY_WARNING,
                     "%s=%.15g is %.3g times beyond the runs, where a cost that is too small to "
                     "see in them may dominate",
                     parameter->name, parameter->asked, reach);
}

static bool consider(struct design *design, struct directions *directions, struct choice *choice,
                     struct parameter *parameter)
{
    const char *name = parameter->name;
    if (!parameter->is_asked)
        parameter->asked = parameter->largest;
    if (parameter->distinct < 2)
        return parameter->asked == parameter->largest ||
               FAIL(design->messages,
                    "%s never varied: it is %.15g in every run, so nothing can be said of "
                    "%s=%.15g; add runs at two more values of it, or better four",
                    name, parameter->largest, name, parameter->asked);
    enum dependence dependence = add_direction(design, directions, parameter);
    if (dependence != INDEPENDENT && !parameter->is_asked) {
        messages_add(design->messages, SEVERITY_NOTE,
                     "%s moves with %s in the runs, and is taken to go on doing so", name,
                     choice->names);
        return true;
    }
    if (dependence == TIED_IN_TRIALS_ONLY)
        return FAIL(design->messages,
                    "%s never varied apart from %s, so their effects cannot be told apart; add "
                    "runs that change one alone, or leave %s out of --at",
                    name, choice->names, name);
    if (choice->count == MOST_VARIABLES)
        return FAIL(design->messages,
                    "the runs differ in %s and %s, and a model takes %d variables at most; choose "
                    "among the runs with --where",
                    choice->names, name, MOST_VARIABLES);
    choice->names =
        pool_printf(design->pool, "%s%s%s", choice->names, choice->count ? ", " : "", name);
    choice->chosen[choice->count++] = parameter;
    choice->independent += dependence == INDEPENDENT;
    warn_about_reach(design, parameter);
    return true;
}

static void place_trials(struct experiment *experiment, struct choice *choice)
{
    for (size_t i = 0; i < choice->count; i++) {
        const struct parameter *parameter = choice->chosen[i];
        if (strcmp(parameter->name, RANKS) == 0) {
            choice->chosen[i] = choice->chosen[choice->count - 1];
            choice->chosen[choice->count - 1] = parameter;
            experiment->variables.last_is_ranks = true;
        }
        experiment->variables.names[i] = choice->chosen[i]->name;
        experiment->variables.largest[i] = choice->chosen[i]->largest;
        experiment->target.values[i] = choice->chosen[i]->asked;
    }
    experiment->variables.count = choice->count;
    struct map seen = {0};
    for (size_t trial = 0; trial < experiment->trials.count; trial++) {
        struct point point = {0};
        for (size_t i = 0; i < choice->count; i++)
            point.values[i] = choice->chosen[i]->values[trial];
        experiment->trials.items[trial].point = map_index(&seen, &point, sizeof point);
        if (seen.count > experiment->points.count)
            LIST_APPEND(experiment->points, point);
    }
    map_clear(&seen);
}

static bool reject_too_few(struct design *design, size_t points, size_t needed)
{
    size_t runs = design->trial_count;
    return FAIL(design->messages,
                "too few points: %zu run%s at %zu scale%s; a model needs at least %zu that differ "
                "in ranks or in a `profrun --param NAME=VALUE`, and is best with %d values of each",
                runs, plural(runs), points, plural(points), needed, POINTS_FOR_TRUST);
}

/* A line through two points fits whatever the law, so a third must check it. */
static bool has_three_scales(struct design *design)
{
    struct map scales = {0};
    double *scale = allocate(design->parameters.count, sizeof *scale);
    for (size_t trial = 0; trial < design->trial_count; trial++) {
        for (size_t i = 0; i < design->parameters.count; i++)
            if (design->parameters.items[i].distinct)
                scale[i] = design->parameters.items[i].values[trial];
        map_index(&scales, scale, design->parameters.count * sizeof *scale);
    }
    size_t count = scales.count;
    map_clear(&scales);
    free(scale);
    return count >= 3 || reject_too_few(design, count, 3);
}

static bool choose_variables(struct design *design)
{
    struct experiment *experiment = design->experiment;
    struct directions directions = {0};
    struct choice choice = {.names = ""};
    add_direction(design, &directions, NULL);
    for (size_t i = 0; i < design->parameters.count; i++)
        if (!consider(design, &directions, &choice, &design->parameters.items[i]))
            return false;
    place_trials(experiment, &choice);
    size_t needed = choice.independent + 2;
    if (experiment->points.count == needed)
        messages_add(
            design->messages, SEVERITY_WARNING,
            "too few points to check the formulas well: %zu is the least that makes a model",
            needed);
    return experiment->points.count >= needed ||
           reject_too_few(design, experiment->points.count, needed);
}

bool experiment_design(struct experiment *experiment)
{
    struct design design = {.experiment = experiment,
                            .messages = experiment->messages,
                            .pool = &experiment->pool,
                            .trial_count = experiment->trials.count};
    bool valid = parse_target(&design);
    list_parameters(&design);
    for (size_t i = 0; valid && i < design.parameters.count; i++)
        valid = read_values(&design, &design.parameters.items[i]);
    valid = valid && has_three_scales(&design) && choose_variables(&design);
    if (valid)
        check_label(&design, "program");
    free(design.parameters.items);
    return valid;
}
