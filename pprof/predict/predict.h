/* What a traced run would take on another machine, or with other code. Prints nothing.
 *
 *     struct predictor *predictor = predictor_open(&trace, 0, trace.end);
 *     struct prediction prediction;
 *     if (predictor_run(predictor, &(struct scenario){.is_ideal = true}, &prediction, messages))
 *         saved_s = prediction.measured_s - prediction.predicted_s;
 *     predictor_close(predictor);
 */
#ifndef PPROF_PREDICT_PREDICT_H
#define PPROF_PREDICT_PREDICT_H

#include "pprof/predict/machine.h"
#include "pprof/trace/trace.h"
#include "pprof/util/rank_set.h"

struct timer_scale {
    const char *timer;
    double factor;
};

/* All zeros replays the run as it was, on the machine that fits it. */
struct scenario {
    struct machine_description machine;
    bool is_ideal;    /* MPI costs nothing but waiting and I/O */
    bool is_balanced; /* between collectives, every rank has the mean amount of work */
    const struct timer_scale *scales;
    size_t scale_count;
    const struct rank_set *ranks; /* whose longest span counts; NULL or empty for all */
    struct native_copy *copy;     /* gets the predicted trace; or NULL */
};

struct rank_prediction {
    uint32_t rank, host;
    double measured_s, predicted_s;
    double useful_s; /* of the measured time, outside MPI */
    double mpi_s;    /* of the predicted time, in calls that communicate */
    double stalls_s; /* of that, what was carried over from the measurement */
};

/* Its pointers last until the next run. */
struct prediction {
    double measured_s, predicted_s; /* from the end of MPI_Init to the start of MPI_Finalize */
    double stalls_s;                /* the most of any rank */
    const struct rank_prediction *ranks;
    size_t rank_count;
    const struct network *network;
};

/* For the main thread. Reads the trace once, which must outlive the predictor. */
struct predictor *predictor_open(const struct trace *trace, trace_time from, trace_time to);
void predictor_close(struct predictor *predictor);

/* False, with an error, if the scenario does not suit the trace. */
bool predictor_accepts(struct predictor *predictor, const struct scenario *scenario,
                       struct messages *messages);

/* Checks that too, and replays the trace. A first run may take another reading, to fit a machine to
 * the trace. Warns of what has no other end. */
bool predictor_run(struct predictor *predictor, const struct scenario *scenario,
                   struct prediction *prediction, struct messages *messages);

#endif
