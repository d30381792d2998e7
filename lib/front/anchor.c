/* -lprof and -lprofmpi add this object to the program. Its reference to ANCHORED, a symbol of the
 * library, keeps that under --as-needed wherever it stands on the line. */
extern const char ANCHORED;

__attribute__((used, retain)) static const char *const anchor = &ANCHORED;
