#include "pprof/render/unicode.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

uint32_t unicode_next(const char **text)
{
    static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return NOT_A_CHARACTER;
    int following = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t character = bytes[0] & (0x3fU >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return NOT_A_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = character >= 0xd800 && character < 0xe000;
    if (character < lowest[following] || character > 0x10ffff || is_surrogate)
        return NOT_A_CHARACTER;
    *text += following;
    return character;
}

bool unicode_is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x61c ||
           character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void unicode_append_safe(struct buffer *out, const char *text)
{
    const char *pending = text;
    while (*text) {
        const char *start = text;
        uint32_t character = unicode_next(&text);
        if (character != NOT_A_CHARACTER && !unicode_is_control(character))
            continue;
        buffer_append(out, pending, (size_t)(start - pending));
        pending = text;
        if (text - start == 1)
            buffer_printf(out, "\\x%02x", (unsigned char)*start);
        else
            buffer_printf(out, "\\u%04x", (unsigned)character);
    }
    buffer_append_text(out, pending);
}

/* wcwidth() needs a UTF-8 locale, which must not leak into anything else. */
static locale_t utf8;

static void find_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "", (locale_t)0);
}

static size_t character_width(uint32_t character)
{
    if (character < 0x80)
        return 1;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_utf8);
    locale_t usual = uselocale(utf8);
    int width = wcwidth((wchar_t)character);
    uselocale(usual);
    return width < 0 ? 1 : (size_t)width;
}

size_t unicode_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += character_width(unicode_next(&text));
    return width;
}

size_t unicode_fitting(const char *text, size_t width)
{
    const char *end = text;
    for (const char *next = text; *next; end = next) {
        size_t needed = character_width(unicode_next(&next));
        if (needed > width)
            break;
        width -= needed;
    }
    return (size_t)(end - text);
}

void unicode_shorten(struct buffer *text, size_t width, bool unicode_ellipsis)
{
    const char *whole = buffer_text(text);
    size_t whole_width = unicode_width(whole);
    if (whole_width <= width)
        return;
    const char *ellipsis = unicode_ellipsis ? "\u2026" : "..";
    size_t room = width > unicode_width(ellipsis) ? width - unicode_width(ellipsis) : 0;
    size_t indent = strspn(whole, " ");
    size_t tail_room = room > indent ? (room - indent) / 2 : 0;

    const char *tail = whole;
    for (size_t left = whole_width; left > tail_room;)
        left -= character_width(unicode_next(&tail));
    struct buffer shorter = {0};
    buffer_append(&shorter, whole, unicode_fitting(whole, room - tail_room));
    buffer_printf(&shorter, "%s%s", ellipsis, tail);
    buffer_free(text);
    *text = shorter;
}
