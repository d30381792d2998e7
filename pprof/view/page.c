#include "pprof/view/page.h"

static const unsigned char bytes[] = {
#ifdef HAVE_VIEWER_PAGE
#include "generated/viewer_page.inc"
#endif
    0};

const char *const viewer_page = (const char *)bytes;

bool page_is_built_in(struct messages *messages)
{
    return *viewer_page ||
           FAIL(messages, "this pprof was built without its viewer, which needs Node (the packages "
                          "nodejs and npm); run `./configure --install-deps && make`");
}

static struct cursor between(const char *before, const char *after)
{
    const char *start = strstr(viewer_page, before);
    start = start ? start + strlen(before) : viewer_page;
    const char *end = strstr(start, after);
    return (struct cursor){.at = (const unsigned char *)start,
                           .end = (const unsigned char *)(end ? end : start)};
}

struct cursor page_policy(void)
{
    return between("\"Content-Security-Policy\" content=\"", "\"");
}

struct cursor page_requests(void)
{
    return between("id=\"requests\">", "</script>");
}

struct cursor page_answers(void)
{
    return between("id=\"answers\">", "</script>");
}
