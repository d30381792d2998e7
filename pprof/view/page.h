/* The viewer's one page, which the build makes from viewer/ and puts into the program. */
#ifndef PPROF_VIEW_PAGE_H
#define PPROF_VIEW_PAGE_H

#include "pprof/util/wire.h"

/* Empty if it could not be built. */
extern const char *const viewer_page;

/* False, with an error that names the remedy. */
bool page_is_built_in(struct messages *messages);

/* Parts of the page: its content security policy, the requests that an export must answer, one to
 * a line, and the empty place where their answers go. */
struct cursor page_policy(void);
struct cursor page_requests(void);
struct cursor page_answers(void);

#endif
