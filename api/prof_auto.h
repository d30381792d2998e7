/* What rewritten source calls. People write PROF_FUNCTION() instead: the timers here obey the
 * selection file, and are switched off if they prove too short.
 *
 *     __attribute__((cleanup(prof_auto_leave))) const prof_auto_token token =
 *         prof_auto_enter("solve", "solver.c:42", __builtin_return_address(0));
 */
#ifndef PROF_AUTO_H
#define PROF_AUTO_H

/* NULL if nothing was started. */
typedef const void *prof_auto_token;

#if defined(__has_attribute)
#if __has_attribute(__noplt__)
#define PROF_AUTO_CALL_ __attribute__((__nothrow__, __noplt__))
#endif
#endif
#ifndef PROF_AUTO_CALL_
#define PROF_AUTO_CALL_ __attribute__((__nothrow__))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* `name` and `place` ("FILE:LINE") are known by their addresses, and so must be constants. A name
 * may be mangled, or be what typeid gives for a struct `profmpi_` that is local to the function.
 * `caller` is the function's return address; it tells an inlined call from one after a longjmp. */
PROF_AUTO_CALL_ prof_auto_token prof_auto_enter(const char *name, const char *place,
                                                const void *caller);

/* Also ends the automatic timers inside that one. */
PROF_AUTO_CALL_ void prof_auto_leave(const prof_auto_token *token);

/* For a static function, from a constructor. Its namesakes in other files then carry their file's
 * name even on ranks that call only one of them. */
PROF_AUTO_CALL_ void prof_auto_declare(const char *name, const char *place);

#ifdef __cplusplus
}
#endif

#endif
