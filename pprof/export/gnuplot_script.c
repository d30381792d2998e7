#include "pprof/export/gnuplot_script.h"

#include "pprof/export/labels.h"
#include "pprof/render/unicode.h"

const char *const gnuplot_colours[GNUPLOT_COLOURS] = {"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                                      "#56b4e9", "#cc79a7", "#f0e442"};

/* Nothing has a meaning between single quotes, except that a quote is doubled. */
void gnuplot_append_quoted(struct buffer *script, const char *text, size_t longest)
{
    struct buffer safe = {0};
    label_append(&safe, text);
    unicode_shorten(&safe, longest, false);
    buffer_append_text(script, "'");
    for (const char *at = buffer_text(&safe); *at; at++)
        buffer_append(script, *at == '\'' ? "''" : at, *at == '\'' ? 2 : 1);
    buffer_append_text(script, "'");
    buffer_free(&safe);
}

void gnuplot_append_terminal(struct buffer *script, const char *name, size_t width, size_t height)
{
    buffer_printf(
        script,
        "\nif (GPVAL_OUTPUT eq '' && GPVAL_TERM ne 'dumb') {\n"
        "    picture = ARG0 eq '' ? '%s.png' : (ARG0[1:1] eq '/' ? '' : './') . ARG0 . '.png'\n"
        "    if (strstrt(GPVAL_TERMINALS, 'pngcairo')) {\n"
        "        set terminal pngcairo size %zu,%zu font ',10'\n"
        "    } else {\n"
        "        set terminal png size %zu,%zu\n"
        "    }\n"
        "    set output picture\n"
        "    print 'The picture is in ' . picture\n"
        "}\n"
        "set termoption noenhanced\n",
        name, width, height, width, height);
}

void gnuplot_append_margins(struct buffer *script, struct gnuplot_frame frame, size_t width,
                            size_t height)
{
    buffer_printf(script,
                  "set lmargin at screen %.4f; set rmargin at screen %.4f\n"
                  "set tmargin at screen %.4f; set bmargin at screen %.4f\n",
                  (double)frame.left / (double)width, (double)frame.right / (double)width,
                  1 - (double)frame.top / (double)height,
                  1 - (double)frame.bottom / (double)height);
}
