#include "pprof/structure/preemption.h"

#include <math.h>

#define SHORTEST_WAIT_NS 50000
#define SHORTEST_WAIT_SHARE 0.02
/* Switches are recorded only now and then, so the first samples still have those of start-up. */
#define SAMPLES_PASSED_OVER 8
#define WAITS_FOR_A_SLEEP 10
#define FEWEST_COMPARED 10
/* CPU times are of one kind of work within the first factor, and equal within the second. */
#define ALIKE 1.6
#define EQUAL 1.03
#define MUCH_STEADIER 3
#define NOTABLE_SHARE 0.05

struct latest {
    double ns, cpu_ns;
    double calm_cpu_ns; /* of one that did not wait */
};

double time_off_cpu(double ns, double cpu_ns)
{
    double off_ns = ns - cpu_ns;
    return cpu_ns > 0 && off_ns > fmax(SHORTEST_WAIT_NS, SHORTEST_WAIT_SHARE * ns) ? off_ns : 0;
}

static void compare(struct preemption *preemption, const struct latest *latest, double ns,
                    double cpu_ns)
{
    preemption->steadier +=
        latest->cpu_ns > 0 &&
        MUCH_STEADIER * fabs(log(cpu_ns / latest->cpu_ns)) < fabs(log(ns / latest->ns));
    if (cpu_ns >= ALIKE * latest->calm_cpu_ns || latest->calm_cpu_ns >= ALIKE * cpu_ns)
        return;
    preemption->compared++;
    preemption->shorter += EQUAL * cpu_ns < latest->calm_cpu_ns;
    preemption->longer += cpu_ns > EQUAL * latest->calm_cpu_ns;
}

void preemption_add(struct preemption *preemption, uint64_t place, double ns, double cpu_ns,
                    size_t samples, const struct sample *next)
{
    preemption->places.value_size = sizeof(struct latest);
    struct latest *latest = map_get(&preemption->places, &place, sizeof place);
    bool has_waited = time_off_cpu(ns, cpu_ns) > 0;
    preemption->waiting += has_waited;
    if (has_waited)
        compare(preemption, latest, ns, cpu_ns);
    *latest = (struct latest){ns, cpu_ns, has_waited ? latest->calm_cpu_ns : cpu_ns};
    if (!next)
        return;
    preemption->last = next->switches;
    if (preemption->samples < SAMPLES_PASSED_OVER)
        preemption->first = next->switches;
    preemption->samples += samples;
}

/* A program that keeps to the clock works less when it has to wait. */
static bool keeps_its_work(const struct preemption *preemption)
{
    if (preemption->compared < FEWEST_COMPARED)
        return 2 * preemption->steadier > preemption->waiting;
    return preemption->shorter <= 2 * preemption->longer + preemption->compared / 10;
}

enum waits preemption_judge(const struct preemption *preemption)
{
    uint64_t sleeps = preemption->last.voluntary - preemption->first.voluntary;
    if (preemption->last.forced - preemption->first.forced <= sleeps ||
        sleeps >= preemption->waiting / WAITS_FOR_A_SLEEP)
        return WAITS_NONE;
    return keeps_its_work(preemption) ? WAITS_ADDED : WAITS_ABSORBED;
}

void preemption_free(struct preemption *preemption)
{
    map_clear(&preemption->places);
}

void preemption_tell(double waited, double whole, const char *effect, struct messages *messages)
{
    if (waited > NOTABLE_SHARE * whole)
        messages_add(
            messages, SEVERITY_NOTE,
            "the program often had to wait for a core, as when threads outnumber cores; %s",
            effect);
}
