/* A program with libprof.a in it may also run under profrun. Its timers are then handed to the
 * preloaded copy, which has the MPI calls, so that there is one profile. */
#ifndef CORE_HANDOVER_H
#define CORE_HANDOVER_H

typedef void timer_function(const char *name, const char *place);

/* Both NULL unless this copy hands over. */
extern struct handover {
    timer_function *start;
    timer_function *stop;
} handover;

void handover_look_for_shared_copy(void);

#endif
