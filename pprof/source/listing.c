#include "pprof/source/listing.h"

#include <ctype.h>
#include <stdlib.h>

#include "pprof/source/digest.h"
#include "pprof/source/graph.h"
#include "pprof/source/times.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_NEIGHBOURS_SHOWN 8

/* Something that the database puts at a place. */
struct landmark {
    struct source_place place;
    enum {
        LANDMARK_CLASS,
        LANDMARK_ROUTINE,
        LANDMARK_CALL
    } kind;
    uint32_t index;
};

struct listing_writer {
    struct html *html;
    struct source_graph callers, bases, heirs;
    struct template_use *uses;
    size_t use_count;
    struct map first_use; /* of a routine */
    LIST(struct landmark) landmarks;
    size_t next; /* the first landmark past the lines that are written */
    bool in_comment;
};

static int by_place(const void *first, const void *second)
{
    const struct landmark *a = first, *b = second;
    const uint32_t keys[][2] = {{a->place.file, b->place.file},
                                {a->place.line, b->place.line},
                                {a->place.column, b->place.column},
                                {a->kind, b->kind},
                                {a->index, b->index}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void collect_landmarks(struct listing_writer *writer)
{
    const struct program *program = writer->html->program;
    for (uint32_t i = 0; i < program->classes.count; i++)
        LIST_APPEND(writer->landmarks,
                    (struct landmark){program_class(program, i)->place, LANDMARK_CLASS, i});
    for (uint32_t i = 0; i < program->routines.count; i++)
        LIST_APPEND(writer->landmarks,
                    (struct landmark){program_routine(program, i)->place, LANDMARK_ROUTINE, i});
    for (uint32_t i = 0; i < program->calls.count; i++)
        LIST_APPEND(writer->landmarks,
                    (struct landmark){program_call(program, i)->place, LANDMARK_CALL, i});
    if (writer->landmarks.count)
        qsort(writer->landmarks.items, writer->landmarks.count, sizeof(struct landmark), by_place);
}

static void add_neighbours(struct html *html, const char *title, const struct source_arcs *arcs,
                           bool are_callers)
{
    size_t count = arcs->list.count;
    if (count > MOST_NEIGHBOURS_SHOWN)
        buffer_printf(&html->out, "<details><summary class=dim>%s %zu</summary>", title, count);
    else if (count)
        buffer_printf(&html->out, " <span class=dim>&middot; %s</span> ", title);
    for (size_t i = 0; i < count; i++) {
        const struct source_arc *arc = &arcs->list.items[i];
        html_add(html, i ? ", " : "");
        if (are_callers)
            html_link(html, arc->link->place, program_routine(html->program, arc->to)->name);
        else
            html_link(html, program_class(html->program, arc->to)->place,
                      program_class(html->program, arc->to)->name);
    }
    html_add(html, count > MOST_NEIGHBOURS_SHOWN ? "</details>" : "");
}

static void open_note(struct html *html, const struct source_time *time, const char *name)
{
    html_add(html, "<tr class=about>");
    html_time_cells(html, time);
    html_add(html, "<td><td><b>");
    html_text(html, name);
    html_add(html, "</b>");
}

static void describe_routine(struct listing_writer *writer, uint32_t index)
{
    struct html *html = writer->html;
    const struct source_routine *routine = program_routine(html->program, index);
    open_note(html, source_time_of(html->subject, index), routine->name);
    if (*routine->untimed) {
        html_add(html, " <span class=dim>&middot; untimed: ");
        html_text(html, routine->untimed);
        html_add(html, "</span>");
    }
    if (routine->owner != NO_INDEX) {
        const struct source_class *owner = program_class(html->program, routine->owner);
        html_add(html, " <span class=dim>&middot; in</span> ");
        html_link(html, owner->place, owner->name);
    }
    add_neighbours(html, "called by", &writer->callers.nodes[index], true);
    html_add(html, "\n");
    for (size_t i = index_recall(&writer->first_use, index);
         i < writer->use_count && writer->uses[i].routine == index; i++) {
        if (!writer->uses[i].time.is_known)
            continue;
        html_add(html, "<tr class=about>");
        html_time_cells(html, &writer->uses[i].time);
        html_add(html, "<td><td>&emsp;");
        html_text(html, writer->uses[i].instance);
    }
}

static void describe(struct listing_writer *writer, const struct landmark *landmark)
{
    struct html *html = writer->html;
    uint32_t index = landmark->index;
    if (landmark->kind == LANDMARK_ROUTINE) {
        describe_routine(writer, index);
    } else if (landmark->kind == LANDMARK_CLASS &&
               (writer->bases.nodes[index].list.count || writer->heirs.nodes[index].list.count)) {
        open_note(html, NULL, program_class(html->program, index)->name);
        add_neighbours(html, "derives from", &writer->bases.nodes[index], false);
        add_neighbours(html, "base of", &writer->heirs.nodes[index], false);
    }
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || (unsigned char)letter >= 0x80;
}

struct line {
    const char *start, *end;
    const struct landmark *next, *last; /* of those on it; `last` is past them */
};

/* The routine that is called at this point of the line, or NULL. */
static const struct source_routine *callee_at(const struct program *program, struct line *line,
                                              const char *at)
{
    size_t column = (size_t)(at - line->start) + 1;
    for (; line->next < line->last && line->next->place.column <= column; line->next++) {
        if (line->next->kind != LANDMARK_CALL || line->next->place.column < column)
            continue;
        const struct source_routine *callee =
            program_routine(program, program_call(program, line->next->index)->to);
        if (callee->place.file != NO_INDEX)
            return callee;
    }
    return NULL;
}

static const char *end_of_quote(const char *at, const char *end)
{
    for (const char *next = at + 1; next < end; next += 1 + (*next == '\\'))
        if (*next == *at)
            return next + 1;
    return at + 1;
}

/* A word, a literal, a comment or else one character. */
static const char *end_of_piece(struct listing_writer *writer, const char *at, const char *end,
                                bool *is_comment)
{
    bool opens = !writer->in_comment && at[0] == '/' && (at[1] == '*' || at[1] == '/');
    *is_comment = writer->in_comment || opens;
    if (opens && at[1] == '/')
        return end;
    if (*is_comment) {
        at += opens ? 2 : 0;
        const char *close = memmem(at, (size_t)(end - at), "*/", 2);
        writer->in_comment = !close;
        return close ? close + 2 : end;
    }
    if (*at == '"' || *at == '\'')
        return end_of_quote(at, end);
    const char *next = at + 1;
    while (next < end && is_in_word(*at) && is_in_word(*next))
        next++;
    return next;
}

static void add_code(struct listing_writer *writer, struct line line, size_t skipped)
{
    struct html *html = writer->html;
    for (const char *at = line.start + skipped; at < line.end;) {
        bool is_comment;
        const char *end = end_of_piece(writer, at, line.end, &is_comment);
        const struct source_routine *callee =
            is_comment ? NULL : callee_at(html->program, &line, at);
        if (callee)
            html_open_link(html, callee->place, callee->name);
        html_add(html, is_comment ? "<span class=comment>" : "");
        while (at < end)
            html_character(html, &at);
        html_add(html, is_comment ? "</span>" : callee ? "</a>" : "");
    }
}

/* `text` is NULL if it is not at hand. */
static void add_line(struct listing_writer *writer, uint32_t file, uint32_t number,
                     const char *text, const char *end)
{
    struct html *html = writer->html;
    const struct landmark *landmarks = writer->landmarks.items;
    struct line line = {text, end, landmarks + writer->next, NULL};
    for (; writer->next < writer->landmarks.count && landmarks[writer->next].place.file == file &&
           landmarks[writer->next].place.line <= number;
         writer->next++)
        describe(writer, &landmarks[writer->next]);
    line.last = landmarks + writer->next;
    buffer_printf(&html->out, "<tr id=L%u>", number);
    html_time_cells(html, source_time_at(html->subject, file, number));
    buffer_printf(&html->out, "<td class=\"n line\"><a href=#L%u>%u</a><td class=code>", number,
                  number);
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (text)
        add_code(writer, line, number == 1 && strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0);
    html_add(html, "</tr>\n");
}

static void add_lines(struct listing_writer *writer, uint32_t file, const struct buffer *text)
{
    const char *at = buffer_text(text), *end = at + text->size;
    writer->in_comment = false;
    for (uint32_t number = 1; at < end; number++) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        add_line(writer, file, number, at, stop);
        at = stop + (stop < end) + (stop[0] == '\r' && stop[1] == '\n');
    }
    /* Links must lead somewhere even without the text. */
    while (writer->next < writer->landmarks.count &&
           writer->landmarks.items[writer->next].place.file == file)
        add_line(writer, file, writer->landmarks.items[writer->next].place.line, NULL, NULL);
}

static void write_listing(struct listing_writer *writer, uint32_t file, struct buffer *text)
{
    struct html *html = writer->html;
    enum text_state state = source_subject_text(html->subject, file, text);
    html_begin(html, html->short_paths[file]);
    if (state != TEXT_SAME) {
        const char *problem =
            state == TEXT_CHANGED ? "has changed since it was compiled" : "cannot be read";
        buffer_printf(&html->out, "<p>This file %s, so its text is left out.</p>\n", problem);
        messages_add(html->subject->study->messages, SEVERITY_WARNING,
                     "%s %s, so its page has no text; name a folder that has the compiled version "
                     "with --symbols",
                     program_file(html->program, file)->path, problem);
    }
    html_add(html, "<table class=listing><tr>");
    html_time_titles(html);
    html_add(html, "<th class=n>Line<th>\n");
    add_lines(writer, file, text);
    html_add(html, "</table>\n");
    html_end(html);
}

void source_write_listings(struct html *html, struct output_folder *output)
{
    const struct program *program = html->program;
    struct listing_writer writer = {.html = html,
                                    .callers = source_call_graph(program, true, false),
                                    .bases = source_class_graph(program, true),
                                    .heirs = source_class_graph(program, false)};
    writer.uses = source_template_uses(html->subject, &writer.use_count);
    for (uint32_t i = 0; i < writer.use_count; i++)
        index_remember(&writer.first_use, writer.uses[i].routine, i);
    LIST_RESERVE(writer.landmarks, 1);
    collect_landmarks(&writer);
    struct buffer text = {0};
    for (uint32_t file = 0; file < program->files.count; file++) {
        write_listing(&writer, file, &text);
        output_folder_write(output, html->page_names[file], &html->out);
    }
    buffer_free(&text);
    free(writer.landmarks.items);
    free(writer.uses);
    map_clear(&writer.first_use);
    source_graph_free(&writer.callers);
    source_graph_free(&writer.bases);
    source_graph_free(&writer.heirs);
}
