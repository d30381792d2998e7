/* Starts the profiler's own threads. */
#ifndef OUTPUT_OWN_THREAD_H
#define OUTPUT_OWN_THREAD_H

#include <pthread.h>

/* As pthread_create. A direct call would reach our own stand-in, and so pass by a sanitizer's. */
int own_thread_create(pthread_t *thread, void *(*run)(void *));

#endif
