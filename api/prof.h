/* profmpi's timers. Link with -lprofmpi, or with -lprof in a program without MPI.
 *
 *     PROF_START("solve");
 *     solve();
 *     PROF_STOP("solve");
 *
 * A name is any C string. Timers nest, need no set-up, and work on any thread at any time.
 * With -DPROF_DISABLE the macros compile to nothing and no library is needed. */
#ifndef PROF_H
#define PROF_H

#ifdef PROF_DISABLE

/* This keeps a variable "used" without evaluating it. */
#define PROF_START(name) (0 ? (void)(name) : (void)0)
#define PROF_STOP(name) (0 ? (void)(name) : (void)0)

#else

#define PROF_START(name) prof_start((name), PROF_PLACE_(__LINE__))
#define PROF_STOP(name) prof_stop((name), PROF_PLACE_(__LINE__))

#define PROF_PLACE_(line) __FILE__ ":" PROF_QUOTE_(line)
#define PROF_QUOTE_(text) #text

#ifdef __cplusplus
extern "C" {
#endif

/* `place` says in warnings where the call stands, and may be NULL. */
void prof_start(const char *name, const char *place);
void prof_stop(const char *name, const char *place);

#ifdef __cplusplus
}
#endif

#endif
#endif
