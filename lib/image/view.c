#include "lib/image/view.h"

#include <string.h>

#include "lib/base/clock.h"

#define READINGS_OF_EACH_BYTE 64

struct view view_of_own(const struct database *root)
{
    return (struct view){.root = root};
}

bool view_of_image(struct view *view, const void *bytes, size_t size)
{
    const struct database *root = bytes;
    if (size < sizeof *root || memcmp(root->magic, IMAGE_MAGIC, sizeof root->magic) != 0 ||
        root->layout != IMAGE_LAYOUT)
        return false;
    *view = (struct view){.root = root, .image = bytes, .bytes_left = READINGS_OF_EACH_BYTE * size};
    for (uint32_t i = 0; i < root->segment_count && i < MOST_SEGMENTS && size > 0; i++) {
        struct segment segment = root->segments[i];
        segment.size = segment.size < size ? segment.size : size;
        size -= segment.size;
        view->segments[view->segment_count++] = segment;
    }
    return true;
}

/* Also gives the number of bytes that follow in the same segment. */
static const char *locate(const struct view *view, const void *address, size_t *room)
{
    const char *start = view->image;
    for (uint32_t i = 0; i < view->segment_count; start += view->segments[i++].size) {
        size_t offset = (uintptr_t)address - view->segments[i].address;
        if (offset < view->segments[i].size) {
            *room = view->segments[i].size - offset;
            return start + offset;
        }
    }
    *room = 0;
    return NULL;
}

static bool may_read(struct view *view, size_t size)
{
    view->bytes_left -= size < view->bytes_left ? size : view->bytes_left;
    return view->bytes_left > 0;
}

const void *view_if_inside(struct view *view, const void *address, size_t size)
{
    if (!view->image || !address)
        return address;
    size_t room;
    const char *found = locate(view, address, &room);
    return size <= room && (uintptr_t)found % sizeof(uint64_t) == 0 && may_read(view, size) ? found
                                                                                            : NULL;
}

const void *view_at(struct view *view, const void *address, size_t size)
{
    const void *found = view_if_inside(view, address, size);
    view->missed |= address && !found;
    return found;
}

const char *view_text(struct view *view, const char *address)
{
    if (!view->image || !address)
        return address ? address : "";
    size_t room;
    const char *found = view->bytes_left ? locate(view, address, &room) : NULL;
    size_t length = found ? strnlen(found, room) : 0;
    if (found && may_read(view, length + 1) && length < room)
        return found;
    view->missed = true;
    return "";
}

const struct blob *view_blob(struct view *view, const struct blob *address)
{
    const struct blob *blob = VIEW(view, address);
    return blob && blob->size <= UINT32_MAX ? view_at(view, address, sizeof *blob + blob->size)
                                            : NULL;
}

uint64_t view_wall_now(const struct view *view)
{
    const struct clock_record *clock = &view->root->clock;
    if (view->has_ended)
        return clock->last_beat;
    return view_flag(&clock->uses_cycle_counter) ? cycle_counter()
                                                 : clock_nanoseconds(CLOCK_MONOTONIC);
}
