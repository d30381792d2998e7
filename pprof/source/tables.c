#include "pprof/source/tables.h"

#include <stdlib.h>

#include "lib/base/files.h"
#include "pprof/source/digest.h"
#include "pprof/source/graph.h"
#include "pprof/source/times.h"

#define PLACE_COLUMNS                                                                              \
    COLUMN("file", NULL, UNIT_TEXT), COLUMN("line", NULL, UNIT_NUMBER, .ascending = true),         \
        COLUMN(NULL, "Where", UNIT_TEXT, .spare = SPARE_DETAIL)

enum time_columns {
    NO_TIMES,
    EXCLUSIVE_TIMES,
    ALL_TIMES
};

struct view {
    const struct source_subject *subject;
    const struct program *program;
    struct table table;
    enum time_columns times;
};

static bool open_view(struct view *view, const struct source_subject *subject,
                      const struct column *columns, size_t count, enum time_columns times)
{
    static const struct column time_columns[] = {
        COLUMN("calls", "Calls", UNIT_COUNT),
        COLUMN("excl_s", "Exclusive", UNIT_SECONDS, .spare = SPARE_USEFUL),
        COLUMN("incl_s", "Inclusive", UNIT_SECONDS),
    };
    *view = (struct view){subject, &subject->program, study_table(subject->study, columns, count),
                          subject->has_run ? times : NO_TIMES};
    if (view->times != NO_TIMES) {
        table_add_columns(&view->table, time_columns, view->times == ALL_TIMES ? 3 : 2);
        table_add_columns(&view->table, &(struct column)COLUMN("throttled", NULL, UNIT_NUMBER), 1);
    }
    return table_choose_order(&view->table, NULL, subject->study->messages);
}

#define OPEN_VIEW(view, subject, columns, times)                                                   \
    open_view(view, subject, columns, COUNT_OF(columns), times)

static void put_place(struct view *view, struct source_place place)
{
    if (place.file == NO_INDEX) {
        TABLE_PUT(&view->table, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL);
        return;
    }
    const char *path = program_file(view->program, place.file)->path;
    TABLE_PUT(&view->table, text_cell(path), count_cell(place.line),
              text_cell(pool_printf(&view->table.pool, "%s:%u", base_name(path), place.line)));
}

static void put_time(struct view *view, const struct source_time *time)
{
    const struct cell cells[] = {count_cell(time->calls), real_cell(time->exclusive_s),
                                 real_cell(time->inclusive_s)};
    if (view->times == NO_TIMES)
        return;
    for (size_t i = 0; i < (view->times == ALL_TIMES ? 3u : 2u); i++)
        TABLE_PUT(&view->table, time->is_known ? cells[i] : EMPTY_CELL);
    TABLE_PUT(&view->table, count_cell(time->is_throttled));
}

/* Text has no column for the mark. */
static const char *labelled(struct view *view, const char *name, const char *mark,
                            const struct source_time *time)
{
    if (!view->table.sink->for_people || (!mark && !time->is_throttled))
        return name;
    return pool_printf(&view->table.pool, "%s%s%s%s%s", name, mark ? " [" : "", mark ? mark : "",
                       mark ? "]" : "", time->is_throttled ? " [throttled]" : "");
}

static void finish_view(struct view *view, const char *heading)
{
    if (table_rows(&view->table) == 0)
        messages_add(view->subject->study->messages, SEVERITY_NOTE, "%s: the program has none",
                     heading);
    if (view->times != NO_TIMES)
        heading = pool_printf(&view->table.pool, "%s, added up over ranks and threads", heading);
    table_flush(&view->table, heading);
    table_finish(&view->table);
}

static struct source_tree_options tree_options(const struct source_subject *subject)
{
    const struct query *query = subject->study->query;
    return (struct source_tree_options){query->subtree, query->depth, query->invert};
}

static bool check_tree(const struct source_subject *subject, const struct source_tree *tree,
                       const char *what)
{
    const struct study *study = subject->study;
    if (tree->is_too_deep)
        messages_add(study->messages, SEVERITY_NOTE,
                     "the tree is cut at %d levels; --subtree NAME goes on from there",
                     DEEPEST_SOURCE_TREE);
    return tree->branches.count || !study->query->subtree ||
           FAIL(study->messages, "nothing is called '%s'; `pprof source %s` lists the names",
                study->query->subtree, what);
}

/* `last` is the path of the row before. */
static const struct path *put_path(struct view *view, const struct path *last,
                                   const struct source_branch *branch, const char *name,
                                   const struct source_time *time)
{
    while (last && last->depth >= branch->depth)
        last = last->parent;
    struct path *path = pool_allocate(&view->table.pool, 1, sizeof *path);
    *path = (struct path){last, labelled(view, name, branch->mark, time), branch->depth};
    view->table.upward_paths = view->subject->study->query->invert;
    TABLE_PUT(&view->table, {.kind = CELL_PATH, .path = path}, text_cell(name));
    return path;
}

bool source_show_calls(const struct source_subject *subject)
{
    static const struct column columns[] = {
        COLUMN("path", "Routine", UNIT_TEXT, .label = true),
        COLUMN("name", NULL, UNIT_TEXT),
        COLUMN("kind", NULL, UNIT_TEXT),
        COLUMN("call", NULL, UNIT_TEXT),
        COLUMN(NULL, "Call", UNIT_TEXT, .spare = SPARE_USEFUL),
        COLUMN("mark", NULL, UNIT_TEXT),
        PLACE_COLUMNS,
    };
    struct source_tree tree = source_call_tree(&subject->program, tree_options(subject));
    struct view view;
    bool valid =
        check_tree(subject, &tree, "routines") && OPEN_VIEW(&view, subject, columns, ALL_TIMES);
    const struct path *path = NULL;
    for (size_t i = 0; valid && i < tree.branches.count; i++) {
        const struct source_branch *branch = &tree.branches.items[i];
        const struct source_routine *routine = program_routine(view.program, branch->node);
        const struct source_time *time = source_time_along(subject, branch->link, branch->node);
        const char *call = branch->link ? branch->link->kind : NULL;
        path = put_path(&view, path, branch, routine->name, time);
        TABLE_PUT(&view.table, text_cell(routine->kind), text_cell(call),
                  text_cell(call && strcmp(call, "direct") != 0 ? call : NULL),
                  text_cell(branch->mark));
        put_place(&view, routine->place);
        put_time(&view, time);
    }
    if (valid)
        finish_view(&view, subject->study->query->invert ? "Callers" : "Call tree");
    free(tree.branches.items);
    return valid;
}

bool source_show_sites(const struct source_subject *subject)
{
    static const struct column columns[] = {
        COLUMN("caller", "Caller", UNIT_TEXT),
        COLUMN("name", "Callee", UNIT_TEXT, .label = true),
        COLUMN("kind", "Kind", UNIT_TEXT, .spare = SPARE_USEFUL),
        COLUMN("call", "Call", UNIT_TEXT, .spare = SPARE_USEFUL),
        PLACE_COLUMNS,
        COLUMN("column", NULL, UNIT_NUMBER, .ascending = true),
    };
    struct view view;
    if (!OPEN_VIEW(&view, subject, columns, NO_TIMES))
        return false;
    for (size_t i = 0; i < view.program->calls.count; i++) {
        const struct source_link *call = program_call(view.program, i);
        const struct source_routine *callee = program_routine(view.program, call->to);
        TABLE_PUT(&view.table, text_cell(program_routine(view.program, call->from)->name),
                  text_cell(callee->name), text_cell(callee->kind), text_cell(call->kind));
        put_place(&view, call->place);
        TABLE_PUT(&view.table,
                  call->place.file == NO_INDEX ? EMPTY_CELL : count_cell(call->place.column));
    }
    finish_view(&view, "Call sites");
    return true;
}

bool source_show_routines(const struct source_subject *subject)
{
    static const struct column columns[] = {
        COLUMN("name", "Routine", UNIT_TEXT, .label = true),
        COLUMN("kind", "Kind", UNIT_TEXT, .spare = SPARE_USEFUL),
        COLUMN("class", NULL, UNIT_TEXT),
        COLUMN("template", NULL, UNIT_NUMBER),
        PLACE_COLUMNS,
        COLUMN("end_line", NULL, UNIT_NUMBER, .ascending = true),
        COLUMN("callers", "Callers", UNIT_COUNT, .spare = SPARE_EXTRA),
        COLUMN("untimed", NULL, UNIT_TEXT),
    };
    struct view view;
    if (!OPEN_VIEW(&view, subject, columns, ALL_TIMES))
        return false;
    if (subject->has_run)
        table_choose_order(&view.table, "incl_s", subject->study->messages);
    const struct program *program = view.program;
    struct source_graph callers = source_call_graph(program, true, false);
    for (uint32_t i = 0; i < program->routines.count; i++) {
        const struct source_routine *routine = program_routine(program, i);
        if (!routine->is_defined)
            continue;
        const struct source_time *time = source_time_of(subject, i);
        const char *untimed = *routine->untimed ? routine->untimed : NULL;
        const char *mark = untimed ? pool_printf(&view.table.pool, "untimed: %s", untimed) : NULL;
        TABLE_PUT(&view.table, text_cell(labelled(&view, routine->name, mark, time)),
                  text_cell(routine->kind),
                  text_cell(routine->owner == NO_INDEX
                                ? NULL
                                : program_class(program, routine->owner)->name),
                  count_cell(routine->is_template));
        put_place(&view, routine->place);
        TABLE_PUT(&view.table, routine->end_line ? count_cell(routine->end_line) : EMPTY_CELL,
                  routine->is_block ? EMPTY_CELL : count_cell(callers.nodes[i].list.count),
                  text_cell(untimed));
        put_time(&view, time);
    }
    source_graph_free(&callers);
    finish_view(&view, "Routines");
    return true;
}

bool source_show_classes(const struct source_subject *subject)
{
    static const struct column columns[] = {
        COLUMN("path", "Class", UNIT_TEXT, .label = true),
        COLUMN("name", NULL, UNIT_TEXT),
        COLUMN("kind", "Kind", UNIT_TEXT, .spare = SPARE_EXTRA),
        COLUMN("access", "Access", UNIT_TEXT, .spare = SPARE_USEFUL),
        COLUMN("mark", NULL, UNIT_TEXT),
        PLACE_COLUMNS,
        COLUMN("methods", "Methods", UNIT_COUNT),
    };
    struct source_tree tree = source_class_tree(&subject->program, tree_options(subject));
    struct source_sum *sums = source_sums_by_class(subject);
    struct view view;
    bool valid = check_tree(subject, &tree, "classes") &&
                 OPEN_VIEW(&view, subject, columns, EXCLUSIVE_TIMES);
    const struct path *path = NULL;
    for (size_t i = 0; valid && i < tree.branches.count; i++) {
        const struct source_branch *branch = &tree.branches.items[i];
        const struct source_class *class = program_class(view.program, branch->node);
        path = put_path(&view, path, branch, class->name, &sums[branch->node].time);
        TABLE_PUT(&view.table, text_cell(class->kind),
                  text_cell(branch->link ? branch->link->kind : NULL), text_cell(branch->mark));
        put_place(&view, class->place);
        TABLE_PUT(&view.table,
                  class->is_defined ? count_cell(sums[branch->node].routines) : EMPTY_CELL);
        put_time(&view, &sums[branch->node].time);
    }
    if (valid)
        finish_view(&view, subject->study->query->invert ? "Bases" : "Class tree");
    free(sums);
    free(tree.branches.items);
    return valid;
}

static void put_template_row(struct view *view, const struct template_use *use, const char *label,
                             const struct source_time *time)
{
    TABLE_PUT(&view->table, text_cell(use->name), text_cell(use->instance),
              text_cell(labelled(view, label, NULL, time)), text_cell(use->kind));
    put_place(view, use->place);
    put_time(view, time);
}

/* For people, the instances stand under their template. */
static void put_template_use(struct view *view, const struct template_use *use)
{
    if (!view->table.sink->for_people || view->table.sorted) {
        put_template_row(view, use, use->instance ? use->instance : use->name, &use->time);
        return;
    }
    if (use->is_first)
        put_template_row(view, use, use->name, source_time_of(view->subject, use->routine));
    if (use->instance)
        put_template_row(view, use, pool_printf(&view->table.pool, "  %s", use->instance),
                         &use->time);
}

bool source_show_templates(const struct source_subject *subject)
{
    static const struct column columns[] = {
        COLUMN("name", NULL, UNIT_TEXT),
        COLUMN("instance", NULL, UNIT_TEXT),
        COLUMN(NULL, "Template and instances", UNIT_TEXT, .label = true),
        COLUMN("kind", "Kind", UNIT_TEXT, .spare = SPARE_EXTRA),
        PLACE_COLUMNS,
    };
    struct view view;
    if (!OPEN_VIEW(&view, subject, columns, ALL_TIMES))
        return false;
    size_t count;
    struct template_use *uses = source_template_uses(subject, &count);
    for (size_t i = 0; i < count; i++)
        put_template_use(&view, &uses[i]);
    free(uses);
    finish_view(&view, "Templates");
    return true;
}

bool source_show_files(const struct source_subject *subject)
{
    static const struct column columns[] = {
        COLUMN("file", "File", UNIT_TEXT, .label = true),
        COLUMN("routines", "Routines", UNIT_COUNT),
        COLUMN("text", "Text", UNIT_TEXT),
    };
    static const char *const states[] = {
        [TEXT_SAME] = "same", [TEXT_CHANGED] = "changed", [TEXT_MISSING] = "missing"};
    struct view view;
    if (!OPEN_VIEW(&view, subject, columns, EXCLUSIVE_TIMES))
        return false;
    if (subject->has_run)
        table_choose_order(&view.table, "excl_s", subject->study->messages);
    struct source_sum *sums = source_sums_by_file(subject);
    struct buffer text = {0};
    for (uint32_t i = 0; i < view.program->files.count; i++) {
        TABLE_PUT(
            &view.table,
            text_cell(labelled(&view, program_file(view.program, i)->path, NULL, &sums[i].time)),
            count_cell(sums[i].routines),
            text_cell(states[source_subject_text(subject, i, &text)]));
        put_time(&view, &sums[i].time);
    }
    buffer_free(&text);
    free(sums);
    finish_view(&view, "Files");
    return true;
}

bool source_show_overview(const struct source_subject *subject)
{
    const struct study *study = subject->study;
    bool is_only_calls = !study->sink->for_people || study->query->subtree || study->query->invert;
    const struct program *program = &subject->program;
    /* The structs of C have neither methods nor bases. */
    bool has_classes = program->bases.count > 0, has_templates = program->instances.count > 0;
    for (size_t i = 0; i < program->routines.count; i++) {
        has_classes |= program_routine(program, i)->owner != NO_INDEX;
        has_templates |= program_routine(program, i)->is_template;
    }
    return source_show_calls(subject) &&
           (is_only_calls || !has_classes || source_show_classes(subject)) &&
           (is_only_calls || !has_templates || source_show_templates(subject));
}
