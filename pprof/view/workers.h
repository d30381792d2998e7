/* Where a request is answered. Usually that is a child process: it starts with the runs open, takes
 * its memory with it, can be stopped at any moment, and cannot bring the server down. Under mpiexec
 * a report that processes can share is made by the main thread instead, since only that can reach
 * the other processes. */
#ifndef PPROF_VIEW_WORKERS_H
#define PPROF_VIEW_WORKERS_H

#include "pprof/view/exchange.h"

/* For any thread but the main one. It gives up once the client has closed its socket. */
struct reply workers_answer(struct served *served, const struct request *request, int socket);

/* Call before any thread is started. */
void workers_prepare(void);

/* For the main thread. Returns at SIGINT, SIGTERM or SIGHUP, and turns later requests away. */
void workers_run_until_stopped(void);

#endif
