/* A matrix as a shaded grid, two characters to a cell so that it comes out square. */
#include <math.h>

#include "pprof/render/cell_text.h"

#define LARGEST_SIDE 32
#define ROOM_FOR_LABELS 14
#define SHADE_COUNT 4

static const char *shade(const struct terminal *terminal, size_t level)
{
    static const char *const blocks[] = {"· ", "░░", "▒▒", "▓▓", "██"};
    static const char *const letters[] = {". ", "--", "++", "**", "##"};
    return terminal->unicode ? blocks[level] : letters[level];
}

size_t matrix_side_for(const struct terminal *terminal)
{
    size_t fitting = terminal->width ? (terminal->width - ROOM_FOR_LABELS) / 2 : LARGEST_SIDE;
    return fitting < LARGEST_SIDE ? fitting : LARGEST_SIDE;
}

static int digits_of_label(const struct matrix *matrix, size_t cell)
{
    return snprintf(NULL, 0, "%zu", cell * matrix->ranks_per_cell);
}

static void write_column_labels(struct renderer *renderer, const struct matrix *matrix, int digits)
{
    size_t step = 1;
    while (2 * step <= (size_t)digits)
        step *= 2;
    append_repeated(&renderer->line, " ", (size_t)digits + 2);
    size_t width = renderer->terminal.width;
    for (size_t cell = 0; cell < matrix->side; cell += step) {
        if (width && renderer->line.size + 2 * step > width)
            break;
        bool last = cell + step >= matrix->side;
        buffer_printf(&renderer->line, "%-*zu", last ? 0 : (int)(2 * step),
                      cell * matrix->ranks_per_cell);
    }
    buffer_append_text(&renderer->line, "\n");
    renderer_write(renderer);
}

static void write_legend(struct renderer *renderer, const struct matrix *matrix, double largest)
{
    struct buffer limit = {0};
    size_t width = renderer->terminal.width;
    const char *separator = width && width < 80 ? "\n" : "  ";
    buffer_printf(&renderer->line, "%s none", shade(&renderer->terminal, 0));
    for (size_t level = largest > 0 ? 1 : SHADE_COUNT; level <= SHADE_COUNT; level++) {
        struct cell value = real_cell(floor(largest * (double)level / SHADE_COUNT));
        cell_text(&limit, &value, matrix->unit, &renderer->terminal);
        buffer_append_text(&renderer->line, separator);
        renderer_add(renderer, shade(&renderer->terminal, level), INK_ACCENT);
        buffer_printf(&renderer->line, " to %s", buffer_text(&limit));
    }
    buffer_append_text(&renderer->line, "\n");
    renderer_write(renderer);
    buffer_free(&limit);
}

static size_t level_of(double value, double largest)
{
    if (value < 0)
        return 0;
    return largest > 0 ? (size_t)fmax(1, ceil(value / largest * SHADE_COUNT)) : SHADE_COUNT;
}

void render_matrix(struct sink *sink, const struct matrix *matrix)
{
    struct renderer *renderer = (struct renderer *)sink;
    struct buffer heading = {0};
    buffer_printf(&heading, "%s, from row to column", matrix->heading);
    if (matrix->ranks_per_cell > 1)
        buffer_printf(&heading, ", in bins of %u ranks", matrix->ranks_per_cell);
    renderer_start_section(renderer, buffer_text(&heading));
    buffer_free(&heading);

    double largest = 0;
    for (size_t i = 0; i < matrix->side * matrix->side; i++)
        largest = fmax(largest, matrix->values[i]);
    int digits = digits_of_label(matrix, matrix->side - 1);
    write_column_labels(renderer, matrix, digits);
    for (size_t row = 0; row < matrix->side; row++) {
        buffer_printf(&renderer->line, "%*zu  ", digits, row * matrix->ranks_per_cell);
        for (size_t column = 0; column < matrix->side; column++) {
            size_t level = level_of(matrix->values[row * matrix->side + column], largest);
            renderer_add(renderer, shade(&renderer->terminal, level), level ? INK_ACCENT : INK_DIM);
        }
        buffer_append_text(&renderer->line, "\n");
        renderer_write(renderer);
    }
    write_legend(renderer, matrix, largest);
}
