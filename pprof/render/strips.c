/* A timeline as letters: one for the timer that filled most of each cell. */
#include "pprof/analysis/strips.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/render/cell_text.h"
#include "pprof/render/unicode.h"
#include "pprof/util/order.h"

#define ROOT_SYMBOL '.'
#define OTHER_SYMBOL '+'
#define OTHER_MPI_SYMBOL '#'
#define FLUSH_SYMBOL '!'
#define MARK_SYMBOL '^'
#define SHADES 5
#define USUAL_WIDTH 100

struct kind_use {
    uint32_t kind;
    size_t cells;
};

struct sheet {
    struct renderer *renderer;
    const struct strips *strips;
    int label_width;
    char *symbols;         /* for each kind */
    struct kind_use *uses; /* most cells first */
    size_t legend_width;   /* of its current line */
};

static bool is_flush(const struct picture_column *cell)
{
    return cell->flush_ns > cell->traced_ns / 2;
}

static int most_cells_first(const void *first, const void *second)
{
    const struct kind_use *a = first, *b = second;
    return a->cells != b->cells ? COMPARE(b->cells, a->cells) : COMPARE(a->kind, b->kind);
}

/* Capitals for MPI and small letters for the rest: the first of its name that is still free. */
static char symbol_for(const struct strip_kind *kind, bool *taken)
{
    if (kind->is_root)
        return ROOT_SYMBOL;
    const char *const sources[] = {kind->name + (strncmp(kind->name, "MPI_", 4) == 0 ? 4 : 0),
                                   "abcdefghijklmnopqrstuvwxyz"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        for (const char *letter = sources[i]; *letter; letter++) {
            int small = *letter | 0x20, symbol = kind->is_mpi ? small & ~0x20 : small;
            if (small >= 'a' && small <= 'z' && !taken[symbol]) {
                taken[symbol] = true;
                return (char)symbol;
            }
        }
    return kind->is_mpi ? OTHER_MPI_SYMBOL : OTHER_SYMBOL;
}

static void choose_symbols(struct sheet *sheet)
{
    const struct strips *strips = sheet->strips;
    size_t count = strips->request->kind_count;
    for (uint32_t i = 0; i < count; i++)
        sheet->uses[i].kind = i;
    for (const struct strip *row = strips->rows; row < strips->rows + strips->row_count; row++)
        for (size_t i = 0; i < strips->request->columns; i++)
            if (row->columns[i].leader != NO_INDEX && !is_flush(&row->columns[i]))
                sheet->uses[row->columns[i].leader].cells++;
    qsort(sheet->uses, count, sizeof *sheet->uses, most_cells_first);
    bool taken[128] = {false};
    for (size_t i = 0; i < count && sheet->uses[i].cells; i++)
        sheet->symbols[sheet->uses[i].kind] =
            symbol_for(&strips->kinds[sheet->uses[i].kind], taken);
}

static const char *shade(const struct sheet *sheet, size_t level)
{
    static const char *const blocks[SHADES] = {"·", "░", "▒", "▓", "█"};
    static const char *const letters[SHADES] = {".", "-", "+", "*", "#"};
    return (sheet->renderer->terminal.unicode ? blocks : letters)[level];
}

static void add_cell(struct sheet *sheet, const struct picture_column *cell)
{
    const struct strip_kind *kinds = sheet->strips->kinds;
    if (cell->leader == NO_INDEX || cell->traced_ns <= 0) {
        renderer_add(sheet->renderer, " ", INK_PLAIN);
    } else if (is_flush(cell)) {
        renderer_add(sheet->renderer, (const char[]){FLUSH_SYMBOL, 0}, INK_BOLD);
    } else if (kinds) {
        renderer_add(sheet->renderer, (const char[]){sheet->symbols[cell->leader], 0},
                     kinds[cell->leader].is_mpi    ? INK_ACCENT
                     : kinds[cell->leader].is_root ? INK_DIM
                                                   : INK_PLAIN);
    } else {
        size_t level = (size_t)fmin(cell->mpi_ns / cell->traced_ns * SHADES, SHADES - 1);
        renderer_add(sheet->renderer, shade(sheet, level), level ? INK_ACCENT : INK_DIM);
    }
}

static void write_row(struct sheet *sheet, const struct strip *row)
{
    struct buffer *line = &sheet->renderer->line;
    double traced = 0, in_mpi = 0;
    buffer_printf(line, "%*s |", sheet->label_width, row->label);
    for (size_t i = 0; i < sheet->strips->request->columns; i++) {
        add_cell(sheet, &row->columns[i]);
        traced += row->columns[i].traced_ns;
        in_mpi += row->columns[i].mpi_ns;
    }
    buffer_append_text(line, "|");
    if (traced > 0)
        buffer_printf(line, "%4.0f%%", 100 * in_mpi / traced);
    renderer_end_line(sheet->renderer);
}

/* Times in seconds, as --from and --to take them, at round values. */
static void write_axis(struct sheet *sheet)
{
    const struct picture_request *request = sheet->strips->request;
    struct buffer *line = &sheet->renderer->line;
    double from = (double)request->from / 1e9, to = (double)request->to / 1e9;
    double column_s = (to - from) / (double)request->columns;
    int decimals = (int)fmax(0, -floor(log10(10 * column_s)));
    double least = fmax(10, snprintf(NULL, 0, "%.*f", decimals, to) + 3) * column_s;
    double step = pow(10, floor(log10(least)));
    step *= least <= step ? 1 : least <= 2 * step ? 2 : least <= 5 * step ? 5 : 10;
    decimals = (int)fmax(0, -floor(log10(step) + 1e-9));
    buffer_printf(line, "%*s  ", sheet->label_width, "rank");
    size_t margin = line->size, end = margin + request->columns;
    for (size_t i = 0; i < request->columns; i++) {
        double time = (ceil(from / step - 1e-9) + (double)i) * step + 0.0;
        size_t at = margin + (size_t)fmin(fmax((time - from) / column_s + 1e-6, 0), (double)end);
        if (at < line->size || at + (size_t)snprintf(NULL, 0, "|%.*f", decimals, time) > end)
            break;
        append_repeated(line, " ", at - line->size);
        buffer_printf(line, "|%.*f", decimals, time);
    }
    append_repeated(line, " ", end - line->size);
    buffer_append_text(line, "   MPI");
    renderer_end_line(sheet->renderer);
}

/* Writes a line that shows where any row has marks, or else flushes. Returns their sum. */
static double write_ruler(struct sheet *sheet, const char *label, char symbol)
{
    const struct strips *strips = sheet->strips;
    struct buffer *line = &sheet->renderer->line;
    double total = 0;
    buffer_printf(line, "%*s  ", sheet->label_width, label);
    for (size_t i = 0; i < strips->request->columns; i++) {
        double sum = 0;
        for (const struct strip *row = strips->rows; row < strips->rows + strips->row_count; row++)
            sum += symbol == MARK_SYMBOL ? (double)row->columns[i].marks : row->columns[i].flush_ns;
        buffer_append(line, sum > 0 ? &symbol : " ", 1);
        total += sum;
    }
    if (total > 0)
        renderer_end_line(sheet->renderer);
    buffer_clear(line);
    return total;
}

static void add_safe(struct sheet *sheet, struct buffer *safe, const char *text, size_t taken)
{
    const struct terminal *terminal = &sheet->renderer->terminal;
    unicode_append_safe(safe, text);
    if (terminal->width)
        unicode_shorten(safe, terminal->width > taken + 10 ? terminal->width - taken : 10,
                        terminal->unicode);
}

static void add_to_legend(struct sheet *sheet, const char *symbol, enum ink ink,
                          const char *meaning)
{
    struct renderer *renderer = sheet->renderer;
    struct buffer safe = {0};
    add_safe(sheet, &safe, meaning, 2);
    size_t width = unicode_width(buffer_text(&safe)) + 2;
    size_t room = renderer->terminal.width ? renderer->terminal.width : USUAL_WIDTH;
    if (sheet->legend_width && sheet->legend_width + width > room) {
        renderer_end_line(sheet->renderer);
        sheet->legend_width = 0;
    }
    renderer_add(renderer, symbol, ink);
    buffer_printf(&renderer->line, " %s   ", buffer_text(&safe));
    sheet->legend_width += width + 3;
    buffer_free(&safe);
}

static void explain_symbols(struct sheet *sheet)
{
    bool has_others[2] = {false, false};
    for (size_t i = 0; i < sheet->strips->request->kind_count && sheet->uses[i].cells; i++) {
        const struct strip_kind *kind = &sheet->strips->kinds[sheet->uses[i].kind];
        char symbol = sheet->symbols[sheet->uses[i].kind];
        bool is_other = symbol == OTHER_SYMBOL || symbol == OTHER_MPI_SYMBOL;
        const char *others = kind->is_mpi ? "other MPI routines" : "other timers";
        if (!is_other || !has_others[kind->is_mpi])
            add_to_legend(sheet, (const char[]){symbol, 0}, kind->is_mpi ? INK_ACCENT : INK_PLAIN,
                          is_other ? others : kind->name);
        has_others[kind->is_mpi] |= is_other;
    }
}

static void write_legend(struct sheet *sheet, bool has_flushes)
{
    static const char *const shares[SHADES] = {"up to 20% in MPI", "to 40%", "to 60%", "to 80%",
                                               "to 100%"};
    renderer_end_line(sheet->renderer);
    if (sheet->strips->kinds)
        explain_symbols(sheet);
    for (size_t level = 0; !sheet->strips->kinds && level < SHADES; level++)
        add_to_legend(sheet, shade(sheet, level), level ? INK_ACCENT : INK_DIM, shares[level]);
    if (has_flushes)
        add_to_legend(sheet, (const char[]){FLUSH_SYMBOL, 0}, INK_BOLD, "writing the trace");
    if (sheet->legend_width)
        renderer_end_line(sheet->renderer);
}

static void list_marks(struct sheet *sheet, double total)
{
    const struct strips *strips = sheet->strips;
    struct buffer *line = &sheet->renderer->line;
    for (size_t i = 0; i < strips->mark_count; i++) {
        struct buffer safe = {0};
        buffer_printf(line, "%c %.6f s, rank %u: ", MARK_SYMBOL,
                      (double)strips->marks[i].time / 1e9, strips->marks[i].rank);
        add_safe(sheet, &safe, strips->marks[i].name, line->size);
        buffer_append_text(line, buffer_text(&safe));
        renderer_end_line(sheet->renderer);
        buffer_free(&safe);
    }
    if (total > (double)strips->mark_count) {
        buffer_printf(line, "%c %.0f more; see `pprof log --kind mark`", MARK_SYMBOL,
                      total - (double)strips->mark_count);
        renderer_end_line(sheet->renderer);
    }
}

void render_strips(struct sink *sink, const struct strips *strips)
{
    size_t kinds = strips->request->kind_count;
    struct sheet sheet = {.renderer = (struct renderer *)sink,
                          .strips = strips,
                          .label_width = (int)strlen("flush"),
                          .symbols = allocate(kinds, 1),
                          .uses = allocate(kinds, sizeof(struct kind_use))};
    for (size_t i = 0; i < strips->row_count; i++)
        if ((int)strlen(strips->rows[i].label) > sheet.label_width)
            sheet.label_width = (int)strlen(strips->rows[i].label);
    if (strips->kinds)
        choose_symbols(&sheet);
    renderer_start_section(sheet.renderer, strips->heading);
    write_axis(&sheet);
    for (size_t i = 0; i < strips->row_count; i++)
        write_row(&sheet, &strips->rows[i]);
    double flush_ns = write_ruler(&sheet, "flush", FLUSH_SYMBOL);
    double marks = write_ruler(&sheet, "marks", MARK_SYMBOL);
    write_legend(&sheet, flush_ns > 0);
    list_marks(&sheet, marks);
    free(sheet.symbols);
    free(sheet.uses);
}
