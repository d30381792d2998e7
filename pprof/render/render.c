#include "pprof/render/render.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "pprof/render/unicode.h"
#include "pprof/util/progress.h"

#define NARROWEST 20
#define WIDEST 100000
#define LARGEST_FRAGMENT ((size_t)16 << 20)

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *locale = variable(names[i]);
        if (locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

static size_t width_of(FILE *stream, bool is_tty)
{
    const char *columns = variable("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    struct winsize size;
    if (width <= 0 && is_tty)
        width = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    if (width <= 0 || width > WIDEST)
        return 0;
    return width < NARROWEST ? NARROWEST : (size_t)width;
}

struct terminal no_terminal(void)
{
    return (struct terminal){.unicode = locale_is_utf8(), .width = width_of(NULL, false)};
}

struct terminal terminal_of(FILE *stream)
{
    bool is_tty = isatty(fileno(stream));
    const char *kind = variable("TERM");
    return (struct terminal){
        .is_tty = is_tty,
        .colour = is_tty && !variable("NO_COLOR") && !(kind && strcmp(kind, "dumb") == 0),
        .unicode = locale_is_utf8(),
        .width = width_of(stream, is_tty),
    };
}

bool renderer_is_closed(const struct sink *sink)
{
    return ((const struct renderer *)sink)->error != 0;
}

/* Returns the error, or 0. */
static int put(struct renderer *renderer, const char *bytes, size_t size)
{
    if (renderer->stream) {
        progress_give_way();
        return fwrite(bytes, 1, size, renderer->stream) < size ? errno : 0;
    }
    if (renderer->kept.size + size > LARGEST_FRAGMENT)
        return EFBIG;
    buffer_append(&renderer->kept, bytes, size);
    return 0;
}

void renderer_write(struct renderer *renderer)
{
    if (renderer->line.failed)
        out_of_memory();
    if (!renderer->error)
        renderer->error = put(renderer, buffer_text(&renderer->line), renderer->line.size);
    buffer_clear(&renderer->line);
    renderer->has_output = true;
}

void renderer_end_line(struct renderer *renderer)
{
    struct buffer *line = &renderer->line;
    while (line->size && line->bytes[line->size - 1] == ' ')
        line->size--;
    buffer_append_text(line, "\n");
    renderer_write(renderer);
}

bool renderer_flush(struct renderer *renderer)
{
    if (fflush(renderer->stream) != 0 && !renderer->error)
        renderer->error = errno;
    return !renderer->error || renderer->error == EPIPE ||
           FAIL(renderer->messages, "cannot write the report: %s", strerror(renderer->error));
}

void renderer_add(struct renderer *renderer, const char *text, enum ink ink)
{
    static const char *const codes[] = {[INK_BOLD] = "1", [INK_DIM] = "2", [INK_ACCENT] = "36"};
    if (renderer->terminal.colour && ink != INK_PLAIN && *text)
        buffer_printf(&renderer->line, "\033[%sm%s\033[0m", codes[ink], text);
    else
        buffer_append_text(&renderer->line, text);
}

void renderer_start_section(struct renderer *renderer, const char *heading)
{
    if (renderer->has_output)
        buffer_append_text(&renderer->line, "\n");
    if (heading) {
        struct buffer safe = {0};
        unicode_append_safe(&safe, heading);
        if (renderer->terminal.width)
            unicode_shorten(&safe, renderer->terminal.width, renderer->terminal.unicode);
        renderer_add(renderer, buffer_text(&safe), INK_BOLD);
        buffer_append_text(&renderer->line, "\n");
        buffer_free(&safe);
    }
    renderer_write(renderer);
}
