#include "results/picture/script.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LABEL_BYTES = 70,
    PALETTE_STOPS = 9,
    TICKS = 5,
    FINE_PIXELS = 100,
    SHADES = 255 /* distinct colours in a map: few enough that its PNG packs well */
};

static const char *const line_colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                           "#e69f00", "#56b4e9", "#333333", "#8c6d31"};

/* Punctuation is written in octal, so that quotes, backquotes and macros mean nothing to gnuplot. A backslash would
 * still start an escape for the terminal, and `&#` one for SVG, so those turn into symbols that look alike. */
static void write_text(FILE *script, const char *text) {
    fputc('"', script);
    for (size_t i = 0; text && text[i]; i++) {
        const unsigned char byte = (unsigned char)text[i];
        if (i >= MAX_LABEL_BYTES && !pdec_continues_character(text[i])) {
            fputs("...", script);
            break;
        }
        if (byte == '\\')
            fputs("\u2216", script);
        else if (byte == '&' && text[i + 1] == '#')
            fputs("\uff06", script);
        else if (byte < ' ' || byte == 0x7f)
            fputc(' ', script);
        else
            fprintf(script, strchr("\"'`@#$;", byte) ? "\\%03o" : "%c", byte);
    }
    fputc('"', script);
}

/* A round step that gives about `count` ticks, and at least two. */
static double tick_step(Range range, double count) {
    const double rough = (range.high - range.low) / count, decade = pow(10, floor(log10(rough)));
    const double ratio = rough / decade;
    const double step = decade * (ratio < 1.5 ? 1 : ratio < 3.5 ? 2 : ratio < 7.5 ? 5 : 10);
    return 2 * step <= range.high - range.low ? step : tick_step(range, count + 1);
}

static void write_axis(FILE *script, const char *name, const Axis *axis, Range range, double ticks) {
    fprintf(script, "set %slabel ", name);
    write_text(script, axis->label);
    fprintf(script, "\nset %srange [%.17e:%.17e]\n", name, range.low, range.high);
    if (axis->is_log) {
        fprintf(script, "set logscale %s\nset format %s '%%.0e'\nset %stics %.17e\nunset m%stics\n", name, name, name,
                pow(10, ceil(log10(range.high / range.low) / 7 - 1e-9)), name);
        return;
    }
    /* A small range on a large offset, as in 293.15 K, takes more digits. */
    const double step = tick_step(range, ticks), size = fmax(fabs(range.low), fabs(range.high));
    const double digits = fmax(size < 1e6 ? 6 : 1, ceil(log10(size / step)) + 1);
    fprintf(script, "unset logscale %s\nset %stics %.17e\n", name, name, step);
    if (size < 1e-3)
        fprintf(script, "set format %s '%%.%.0fe'\n", name, fmax(floor(log10(size)) - floor(log10(step) + 1e-9), 0));
    else
        fprintf(script, "set format %s '%%.%.0fg'\n", name, digits);
}

static void write_colours(FILE *script, const Figure *figure, Range range, double ticks) {
    write_axis(script, "cb", &(Axis){}, range, ticks);
    fprintf(script, "set palette maxcolors %d defined (", SHADES);
    for (int s = 0; s < PALETTE_STOPS; s++) {
        const Colour colour = figure_colour(figure, s / (PALETTE_STOPS - 1.0));
        fprintf(script, "%s%d '#%02x%02x%02x'", s ? ", " : "", s, colour.red, colour.green, colour.blue);
    }
    /* The ground sets holes apart from values near zero. */
    fputs(")\nset object 1 rectangle from graph 0, 0 to graph 1, 1 behind fillcolor rgb '#dcdfe3' fillstyle solid "
          "noborder\nunset grid\n",
          script);
}

static void write_number(FILE *data, double value, bool is_log) {
    const double shown = figure_shows(value, is_log) ? value : (double)NAN;
    fwrite_unlocked(&shown, sizeof shown, 1, data);
}

static double pixel_size(Range range, size_t pixels) {
    return (range.high - range.low) / (double)(pixels - 1);
}

/* The outer pixels reach beyond their centres, which shows in a coarse map. */
static Range with_pixels(Range range, size_t pixels) {
    const double half = pixels && pixels < FINE_PIXELS ? pixel_size(range, pixels) / 2 : 0;
    return (Range){range.low - half, range.high + half};
}

static void write_image(FILE *script, FILE *data, const Figure *figure, const Frame *frame) {
    fprintf(script,
            "'/dev/fd/%d' binary skip=%ld array=(%zu, %zu) format='%%float64' origin=(%.17e, %.17e) dx=%.17e dy=%.17e "
            "with image notitle",
            SCRIPT_DATA_DESCRIPTOR, ftell(data), figure->across, figure->up, frame->x.low, frame->y.low,
            pixel_size(frame->x, figure->across), pixel_size(frame->y, figure->up));
    for (size_t i = 0; i < figure->across * figure->up; i++)
        write_number(data, figure->image[i], false);
}

static void write_series(FILE *script, FILE *data, const Figure *figure, size_t index, CanvasKind kind) {
    const Series *series = &figure->series[index];
    fprintf(script, "'/dev/fd/%d' binary skip=%ld record=%zu format='%%3float64' using 1:2%s title ",
            SCRIPT_DATA_DESCRIPTOR, ftell(data), series->count, series->shades ? ":3" : "");
    write_text(script, series->name);
    const double dot = (series->count < 30                      ? 1
                        : series->count < 300 || series->shades ? 0.6
                                                                : 0.35) *
                       (kind == CANVAS_PNG ? 1.5 : 1);
    if (kind == CANVAS_TEXT)
        fprintf(script, " with %s linetype %zu", series->mark == MARK_DOTS ? "points" : "lines", index + 1);
    else if (series->mark == MARK_DOTS)
        fprintf(script, " with points pointtype 7 pointsize %g", dot);
    else
        fprintf(script, " with lines linewidth 1.8%s", series->mark == MARK_DASHES ? " dashtype (8, 8)" : "");
    if (series->shades)
        fputs(" linecolor palette", script);
    else if (kind != CANVAS_TEXT)
        fprintf(script, " linecolor rgb '%s'", line_colours[index % PDEC_LENGTH(line_colours)]);
    for (size_t i = 0; i < series->count; i++) {
        write_number(data, series->x[i], figure->x.is_log);
        write_number(data, series->y[i], figure->y.is_log);
        write_number(data, series->shades ? series->shades[i] : 0, false);
    }
}

static void write_figure(FILE *script, FILE *data, const Figure *figure, CanvasKind kind) {
    const Frame frame = figure_frame(figure);
    const double ticks_up = figure_is_long(figure) ? TICKS / 2.0 : TICKS;
    fputs("set title ", script);
    write_text(script, figure->title);
    fprintf(script, "\nset size %s\n", isfinite(figure_aspect(figure)) ? "ratio -1" : "noratio");
    write_axis(script, "x", &figure->x, with_pixels(frame.x, figure->across), TICKS);
    write_axis(script, "y", &figure->y, with_pixels(frame.y, figure->up), ticks_up);
    if (frame.has_colours)
        write_colours(script, figure, frame.colours, ticks_up);
    else if (kind != CANVAS_TEXT)
        fputs("unset object 1\nset grid back linetype 1 linecolor rgb '#e4e6e9'\n", script);
    fputs("plot NaN notitle", script); /* a plot needs something to draw, and every series may be empty */
    if (figure->image) {
        fputs(", ", script);
        write_image(script, data, figure, &frame);
    }
    for (size_t s = 0; s < figure->series_count; s++)
        if (figure->series[s].count) {
            fputs(", ", script);
            write_series(script, data, figure, s, kind);
        }
    fputc('\n', script);
}

/* Long figures are stacked. */
static Canvas fitted(Canvas canvas, const Figure *figures, size_t count) {
    double tallest = 0, margins = 0.25;
    for (size_t f = 0; f < count; f++) {
        if (!figure_is_long(&figures[f]))
            return canvas;
        tallest = fmax(tallest, figure_aspect(&figures[f]));
        margins = figures[f].series_count > 1 ? 0.35 : margins; /* with a legend */
    }
    const double height = 1.25 * tallest * (double)canvas.width + margins * (double)canvas.height;
    return (Canvas){canvas.kind, canvas.width * 3 / 2, (size_t)height, 1};
}

static void write_picture(FILE *script, FILE *data, const Figure *figures, size_t count, Canvas canvas) {
    static const char *const terminals[] = {
        [CANVAS_PNG] = "pngcairo font 'sans,12' linewidth 1.3",
        [CANVAS_SVG] = "svg dynamic font 'sans-serif,13' background 'white'",
        [CANVAS_TEXT] = "dumb nofeed",
    };
    const size_t columns = pdec_min(pdec_max(canvas.columns, 1), count), rows = pdec_ceil_divide(count, columns);
    fprintf(script, "set terminal %s noenhanced size %zu, %zu\n", terminals[canvas.kind], columns * canvas.width,
            rows * canvas.height);
    if (count > 1)
        fprintf(script, "set multiplot layout %zu, %zu\n", rows, columns);
    for (size_t f = 0; f < count; f++)
        write_figure(script, data, &figures[f], canvas.kind);
    fputs(count > 1 ? "unset multiplot\n" : "", script);
}

void script_write(FILE *script, FILE *data, const Figure *figures, size_t count, Canvas canvas) {
    fputs("set encoding utf8\nset tics nomirror out scale 0.5\n"
          "set key below horizontal Left reverse samplen 1.5 width 1\n",
          script);
    if (canvas.kind != CANVAS_TEXT)
        fputs("set border front linecolor rgb '#444444'\nset title offset 0, -0.6\n"
              "set xtics offset 0, 0.5\nset ytics offset 0.6, 0\nset xlabel offset 0, 1\nset ylabel offset 1, 0\n",
              script);
    const size_t together = canvas.columns ? count : 1;
    for (size_t f = 0; f < count; f += together)
        write_picture(script, data, figures + f, together, fitted(canvas, figures + f, together));
}
