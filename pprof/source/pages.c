#include "pprof/source/pages.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/source/digest.h"
#include "pprof/source/graph.h"
#include "pprof/source/listing.h"
#include "pprof/source/times.h"
#include "pprof/util/folder.h"
#include "pprof/util/order.h"
#include "pprof/util/units.h"

#define LISTING_PREFIX "file-"
#define LONGEST_PAGE_NAME 80
#define DEEPEST_INDENT 40
#define ROUTINES_ON_INDEX 10

/* Sums over routines have no inclusive time. */
static void open_table(struct html *html, const char *titles, bool has_sums)
{
    html_add(html, has_sums && html->subject->has_run ? "<table class=sums><tr>" : "<table><tr>");
    html_time_titles(html);
    buffer_printf(&html->out, "%s\n", titles);
}

static void close_table(struct html *html, size_t rows)
{
    html_add(html, rows ? "</table>\n" : "</table>\n<p class=dim>The program has none.</p>\n");
}

static void add_name_cell(struct html *html, size_t depth, struct source_place place,
                          const char *name)
{
    buffer_printf(&html->out, "<td class=name style=\"padding-left:%zuch\">",
                  1 + 2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT));
    html_link(html, place, name);
}

static void add_remark(struct html *html, const char *remark)
{
    if (!remark || !*remark)
        return;
    html_add(html, " <span class=dim>[");
    html_text(html, remark);
    html_add(html, "]</span>");
}

struct ranked {
    double seconds;
    const char *name;
    uint32_t index;
};

static int costliest_first(const void *first, const void *second)
{
    const struct ranked *a = first, *b = second;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->index, b->index);
}

static void describe_run(struct html *html)
{
    const struct source_subject *subject = html->subject;
    const struct rank_set *ranks = &subject->study->query->ranks;
    html_add(html, "<p>Times are from ");
    html_text(html, subject->study->run.name);
    html_add(html, ", added up over the threads of ");
    html_text(html,
              ranks->ranges.count ? rank_set_phrase(ranks, &subject->study->pool) : "all ranks");
    buffer_printf(&html->out,
                  ": %s in all, of which a bar shows the share. A routine has its totals over all "
                  "callers, and a line of source those of its MPI calls. A throttled timer was "
                  "switched off during the run, and its figures end there.</p>\n",
                  readable_seconds(subject->total_s).text);
}

static void add_routines(struct html *html, size_t most)
{
    struct ranked *order = allocate(html->program->routines.count, sizeof *order);
    size_t count = 0;
    for (uint32_t i = 0; i < html->program->routines.count; i++)
        if (program_routine(html->program, i)->is_defined)
            order[count++] = (struct ranked){source_time_of(html->subject, i)->exclusive_s,
                                             program_routine(html->program, i)->name, i};
    qsort(order, count, sizeof *order, costliest_first);
    open_table(html, "<th>Routine<th>Where", false);
    for (size_t i = 0; i < count && i < most; i++) {
        const struct source_routine *routine = program_routine(html->program, order[i].index);
        html_add(html, "<tr>");
        html_time_cells(html, source_time_of(html->subject, order[i].index));
        add_name_cell(html, 0, routine->place, routine->name);
        add_remark(html, routine->untimed);
        html_place_cell(html, routine->place);
        html_add(html, "\n");
    }
    close_table(html, count);
    free(order);
}

static void write_routines(struct html *html)
{
    html_begin(html, "Routines");
    add_routines(html, SIZE_MAX);
}

static void write_index(struct html *html)
{
    size_t count = html->program->files.count;
    struct source_sum *sums = source_sums_by_file(html->subject);
    struct ranked *order = allocate(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (struct ranked){sums[i].time.exclusive_s, html->short_paths[i], i};
    qsort(order, count, sizeof *order, costliest_first);
    html_begin(html, html->subject->name);
    if (html->subject->has_run) {
        describe_run(html);
        html_add(html, "<h2>Costliest routines</h2>\n");
        add_routines(html, ROUTINES_ON_INDEX);
    }
    html_add(html, "<h2>Files</h2>\n");
    open_table(html, "<th class=n>Routines<th>File", true);
    for (size_t i = 0; i < count; i++) {
        uint32_t file = order[i].index;
        html_add(html, "<tr>");
        html_time_cells(html, &sums[file].time);
        buffer_printf(&html->out, "<td class=n>%zu<td class=name><a href=\"%s\">",
                      sums[file].routines, html->page_names[file]);
        html_text(html, order[i].name);
        html_add(html, "</a>\n");
    }
    close_table(html, count);
    free(order);
    free(sums);
}

static void add_branch(struct html *html, const struct source_branch *branch, const char *name,
                       struct source_place place, const struct source_time *time)
{
    if (branch->is_unfolded)
        buffer_printf(&html->out, "<tr id=N%u>", branch->node);
    else
        html_add(html, "<tr>");
    html_time_cells(html, time);
    add_name_cell(html, branch->depth, place, name);
    const char *kind = branch->link ? branch->link->kind : "";
    add_remark(html, strcmp(kind, "direct") == 0 || strcmp(kind, "public") == 0 ? NULL : kind);
    if (branch->mark && strcmp(branch->mark, "cut") != 0)
        buffer_printf(&html->out, " <a href=#N%u>[%s]</a>", branch->node, branch->mark);
    else
        add_remark(html, branch->mark);
    html_place_cell(html, place);
    html_add(html, "\n");
}

static void write_calls(struct html *html)
{
    struct source_tree tree = source_call_tree(html->program, (struct source_tree_options){0});
    html_begin(html, "Call tree");
    if (html->subject->has_run)
        html_add(html,
                 "<p class=dim>A row has the calls from the routine that it stands under.</p>\n");
    open_table(html, "<th>Routine<th>Where", false);
    for (size_t i = 0; i < tree.branches.count; i++) {
        const struct source_branch *branch = &tree.branches.items[i];
        const struct source_routine *routine = program_routine(html->program, branch->node);
        add_branch(html, branch, routine->name, routine->place,
                   source_time_along(html->subject, branch->link, branch->node));
    }
    close_table(html, tree.branches.count);
    free(tree.branches.items);
}

static void write_classes(struct html *html)
{
    struct source_tree tree = source_class_tree(html->program, (struct source_tree_options){0});
    struct source_sum *sums = source_sums_by_class(html->subject);
    html_begin(html, "Classes");
    open_table(html, "<th>Class<th>Where", true);
    for (size_t i = 0; i < tree.branches.count; i++) {
        const struct source_branch *branch = &tree.branches.items[i];
        const struct source_class *class = program_class(html->program, branch->node);
        add_branch(html, branch, class->name, class->place, &sums[branch->node].time);
    }
    close_table(html, tree.branches.count);
    free(sums);
    free(tree.branches.items);
}

static void write_templates(struct html *html)
{
    size_t count;
    struct template_use *uses = source_template_uses(html->subject, &count);
    html_begin(html, "Templates");
    open_table(html, "<th>Template and instances<th>Where", false);
    for (const struct template_use *use = uses; count && use < uses + count; use++) {
        if (use->is_first) {
            html_add(html, "<tr>");
            html_time_cells(html, source_time_of(html->subject, use->routine));
            add_name_cell(html, 0, use->place, use->name);
            html_place_cell(html, use->place);
        }
        if (use->instance) {
            html_add(html, "<tr>");
            html_time_cells(html, &use->time);
            add_name_cell(html, 1, NO_PLACE, use->instance);
            html_add(html, "<td>");
        }
        html_add(html, "\n");
    }
    close_table(html, count);
    free(uses);
}

static const struct {
    const char *name;
    void (*write)(struct html *html);
} overviews[] = {
    {"index.html", write_index},         {"routines.html", write_routines},
    {"calls.html", write_calls},         {"classes.html", write_classes},
    {"templates.html", write_templates},
};

static bool is_page(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(overviews); i++)
        if (strcmp(name, overviews[i].name) == 0)
            return true;
    return strncmp(name, LISTING_PREFIX, strlen(LISTING_PREFIX)) == 0 &&
           isdigit((unsigned char)name[strlen(LISTING_PREFIX)]) && has_suffix(name, ".html");
}

static void name_files(struct html *html, struct pool *pool)
{
    size_t count = html->program->files.count;
    html->page_names = pool_allocate(pool, count, sizeof *html->page_names);
    html->short_paths = pool_allocate(pool, count, sizeof *html->short_paths);
    const char *first = count ? program_file(html->program, 0)->path : "";
    size_t shared = (size_t)(base_name(first) - first);
    for (size_t i = 1; i < count; i++)
        while (shared && (first[shared - 1] != '/' ||
                          strncmp(first, program_file(html->program, i)->path, shared) != 0))
            shared--;
    for (size_t i = 0; i < count; i++) {
        const char *path = program_file(html->program, i)->path;
        char *name = pool_printf(pool, LISTING_PREFIX "%zu-%.*s.html", i + 1, LONGEST_PAGE_NAME,
                                 base_name(path));
        for (char *letter = name; *letter; letter++)
            if ((unsigned char)*letter > 'z' ||
                (!isalnum((unsigned char)*letter) && !strchr(".-", *letter)))
                *letter = '_';
        html->page_names[i] = name;
        html->short_paths[i] = path + (shared > 1 ? shared : 0);
    }
}

bool source_write_pages(const struct source_subject *subject)
{
    struct study *study = subject->study;
    const char *folder = study->query->export.output;
    if (!folder || !*folder || strcmp(folder, "-") == 0 ||
        (access(folder, F_OK) == 0 && !is_folder(folder)))
        return FAIL(study->messages, "the pages are many files; name their folder with -o FOLDER");
    struct output_folder output;
    if (!output_folder_open(&output, study, is_page))
        return false;
    struct html html = {.subject = subject, .program = &subject->program};
    name_files(&html, &study->pool);
    for (size_t i = 0; i < COUNT_OF(overviews); i++) {
        overviews[i].write(&html);
        html_end(&html);
        output_folder_write(&output, overviews[i].name, &html.out);
    }
    source_write_listings(&html, &output);
    buffer_free(&html.out);
    if (!output_folder_close(&output))
        return false;
    messages_add(study->messages, SEVERITY_NOTE, "open %s",
                 folder_join(folder, overviews[0].name, &study->pool));
    return true;
}
