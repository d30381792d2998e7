/* A job in which every rank has long stood in one MPI call. */
#include "pprof/advice/findings.h"

#define SHORTEST_HANG_S 1.0

void check_hang(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    const struct rank_evidence *first = evidence->ranks.items, *other = NULL;
    double shortest_s = first->stood_s, sum_s = 0;
    for (const struct rank_evidence *rank = first; rank < first + evidence->ranks.count; rank++) {
        if (rank->stood_s < SHORTEST_HANG_S || rank->stood_s < least_wait_s(advice))
            return;
        shortest_s = rank->stood_s < shortest_s ? rank->stood_s : shortest_s;
        sum_s += rank->stood_s;
        other = !other && rank->open_call != first->open_call ? rank : other;
    }
    /* A rank in MPI_Finalize has done its part. */
    if (other && evidence_call(evidence, first->open_call)->ends_mpi) {
        const struct rank_evidence *finished = first;
        first = other;
        other = finished;
    }
    struct call_evidence *call = evidence_call(evidence, first->open_call);
    const char *elsewhere =
        other ? PHRASE(advice, ", and rank %u in %s", other->rank,
                       call_text(advice, evidence_call(evidence, other->open_call)))
              : "";
    LIST_APPEND(advice->findings,
                (struct finding){
                    .kind = FINDING_HANG,
                    .name = name_text(advice, call->name),
                    .place = call_place(advice, call),
                    .cost_s = shortest_s,
                    .evidence = PHRASE(advice,
                                       "When last seen, every rank had stood in one call for at "
                                       "least %s: rank %u in %s%s.",
                                       readable_seconds(shortest_s).text, first->rank,
                                       call_text(advice, call), elsewhere),
                    .advice = "This looks like a deadlock. Check that each receive has a send with "
                              "its tag and communicator, that no two ranks send to each other "
                              "before receiving, and that all call the same collectives.",
                    .command = command_for(advice, "nodes")});
    claim_waits(advice, call, sum_s / (double)evidence->ranks.count);
}
