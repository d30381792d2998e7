/* Opens the user's browser. */
#ifndef PPROF_VIEW_BROWSER_H
#define PPROF_VIEW_BROWSER_H

/* Does nothing without a display or $BROWSER. Call it before any thread is started. */
void browser_open(const char *address);

#endif
