#include "pprof/source/html.h"

#include <math.h>

#include "pprof/render/unicode.h"
#include "pprof/util/units.h"

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2128;--dim:#626b76;--paper:#fff;--band:#f2f4f7;"
    "--link:#0b5cad;--heat:#ffc9a3;--here:#fff3bf}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#dfe3e8;--dim:#98a2ad;--paper:#15181c;"
    "--band:#21262c;--link:#7db9f5;--heat:#8a4516;--here:#4a4116}}\n"
    "body{margin:0;font:14px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper)}\n"
    "nav{padding:.6em 1.5em;background:var(--band)}nav a{margin-right:1.5em}\n"
    "main{padding:0 1.5em 50vh}h1{font-size:1.4em;overflow-wrap:anywhere}h2{font-size:1.1em}\n"
    "a{color:var(--link);text-decoration:none}a:hover{text-decoration:underline}\n"
    "table{border-collapse:collapse}td,th{padding:.1em "
    ".6em;text-align:left;vertical-align:baseline}\n"
    "th{position:sticky;top:0;background:var(--band);white-space:nowrap}\n"
    "tr:hover{background:var(--band)}tr[id]{scroll-margin-top:7em}"
    "tr:target{background:var(--here)}\n"
    ".n{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    ".heat{min-width:6em;background:linear-gradient(90deg,var(--heat) var(--share),#0000 0)}\n"
    ".name,.code{font-family:ui-monospace,monospace;font-size:13px;overflow-wrap:anywhere}\n"
    ".listing{width:100%}.listing td{padding-block:0}\n"
    ".code{white-space:pre-wrap;tab-size:8;width:100%}.where{white-space:nowrap}\n"
    ".dim,.comment,.line a{color:var(--dim)}.line{user-select:none}\n"
    ".about td{background-color:var(--band);font-size:12px;overflow-wrap:anywhere}"
    ".about td.n{overflow-wrap:normal}\n"
    ".sums :is(td,th):nth-child(3){display:none}\n";

void html_add(struct html *html, const char *markup)
{
    buffer_append_text(&html->out, markup);
}

void html_character(struct html *html, const char **text)
{
    const char *start = *text;
    if (*start == '\t' || (*start >= ' ' && *start <= '~')) {
        if (strchr("<>&\"'", *(*text)++))
            buffer_printf(&html->out, "&#%d;", *start);
        else
            buffer_append(&html->out, start, 1);
        return;
    }
    char character[8] = "";
    if (*start)
        unicode_next(text);
    else
        ++*text;
    memcpy(character, start, (size_t)(*text - start));
    unicode_append_safe(&html->out, *character ? character : "\\x00");
}

void html_text(struct html *html, const char *text)
{
    while (*text)
        html_character(html, &text);
}

void html_begin(struct html *html, const char *title)
{
    buffer_clear(&html->out);
    html_add(html, "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
                   "<meta http-equiv=Content-Security-Policy "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                   "<meta name=viewport content=\"width=device-width\">\n<title>");
    html_text(html, title);
    buffer_printf(&html->out, "</title>\n<style>\n%s</style>\n", style);
    html_add(html, "<nav><a href=index.html>Overview</a> <a href=routines.html>Routines</a> "
                   "<a href=calls.html>Call tree</a> <a href=classes.html>Classes</a> "
                   "<a href=templates.html>Templates</a></nav>\n<main>\n<h1>");
    html_text(html, title);
    html_add(html, "</h1>\n");
}

void html_end(struct html *html)
{
    html_add(html, "</main>\n</html>\n");
}

bool html_open_link(struct html *html, struct source_place place, const char *tip)
{
    if (place.file == NO_INDEX)
        return false;
    buffer_printf(&html->out, "<a href=\"%s#L%u\"%s", html->page_names[place.file], place.line,
                  tip ? " title=\"" : "");
    html_text(html, tip ? tip : "");
    html_add(html, tip ? "\">" : ">");
    return true;
}

void html_link(struct html *html, struct source_place place, const char *text)
{
    bool is_link = html_open_link(html, place, NULL);
    html_text(html, text);
    html_add(html, is_link ? "</a>" : "");
}

void html_place_cell(struct html *html, struct source_place place)
{
    html_add(html, "<td class=\"where dim\">");
    if (place.file == NO_INDEX)
        return;
    html_text(html, html->short_paths[place.file]);
    buffer_printf(&html->out, ":%u", place.line);
}

void html_time_titles(struct html *html)
{
    if (html->subject->has_run)
        html_add(html, "<th class=n>Calls<th class=n>Exclusive<th class=n>Inclusive");
}

static void add_seconds(struct html *html, double seconds)
{
    double share = html->subject->total_s > 0 ? fmin(seconds / html->subject->total_s, 1) : 0;
    buffer_printf(&html->out, "<td class=\"n heat\" style=\"--share:%.1f%%\" title=\"%s\">%s",
                  100 * share, readable_share(share).text, readable_seconds(seconds).text);
}

void html_time_cells(struct html *html, const struct source_time *time)
{
    if (!html->subject->has_run)
        return;
    if (!time || !time->is_known) {
        html_add(html, "<td><td><td>");
        return;
    }
    buffer_printf(&html->out, "<td class=n>%s%s", readable_count(time->calls).text,
                  time->is_throttled ? " <span class=dim>throttled</span>" : "");
    add_seconds(html, time->exclusive_s);
    if (time->inclusive_s > 0)
        add_seconds(html, time->inclusive_s);
    else
        html_add(html, "<td>");
}
