#include "results/picture/terminal.h"

#include "base/memory.h"
#include "results/picture/gnuplot.h"
#include "results/picture/slice.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MARGIN = 11, /* for the labels of the vertical axis */
    KEY_WIDTH = 20,
    DETAIL = 120
};

/* A map as it lies on the screen. Gnuplot's text terminal cannot shade, so maps are drawn here. */
typedef struct {
    FILE *stream;
    const Figure *figure;
    Frame frame;
    size_t width, height;
    bool has_colour;
} Screen;

/* Where the value under a point of the map, from 0 to 1 each way, lies in the range of the colours; NaN in a hole. */
static double shade_at(const Screen *screen, double across, double up) {
    const Figure *figure = screen->figure;
    const Range range = screen->frame.colours;
    const size_t column = (size_t)lround(across * (double)(figure->across - 1));
    const double value = figure->image[(size_t)lround(up * (double)(figure->up - 1)) * figure->across + column];
    return figure_shows(value, false) ? (value - range.low) / (range.high - range.low) : (double)NAN;
}

static void set_colour(const Screen *screen, int layer, double shade) {
    const Colour colour = figure_colour(screen->figure, shade);
    fprintf(screen->stream, "\033[%d;2;%d;%d;%dm", layer, colour.red, colour.green, colour.blue);
}

/* With colour, a character shows two pixels: one in a half block, and one in its background. */
static void write_cell(const Screen *screen, double upper, double lower) {
    static const char ramp[] = ".:-=+*#%@";
    enum {
        FOREGROUND = 38,
        BACKGROUND = 48
    };
    const double shade = isnan(upper) ? lower : upper;
    if (isnan(shade)) {
        fputc(' ', screen->stream);
    } else if (!screen->has_colour) {
        fputc(ramp[lround(shade * (sizeof ramp - 2))], screen->stream);
    } else {
        set_colour(screen, FOREGROUND, shade);
        if (!isnan(upper) && !isnan(lower))
            set_colour(screen, BACKGROUND, lower);
        fputs(isnan(upper) ? "\u2584\033[m" : "\u2580\033[m", screen->stream);
    }
}

static void write_map(const Screen *screen) {
    FILE *stream = screen->stream;
    const Frame *frame = &screen->frame;
    fprintf(stream, "%*s%s from %.6g ", MARGIN, "", screen->figure->title, frame->colours.low);
    for (int k = 0; k < KEY_WIDTH; k++)
        write_cell(screen, k / (KEY_WIDTH - 1.0), k / (KEY_WIDTH - 1.0));
    fprintf(stream, " to %.6g\n", frame->colours.high);
    for (size_t row = 0; row < screen->height; row++) {
        if (row == 0 || row + 1 == screen->height)
            fprintf(stream, "%*.4g ", MARGIN - 1, row ? frame->y.low : frame->y.high);
        else
            fprintf(stream, "%*s ", MARGIN - 1, row == screen->height / 2 ? screen->figure->y.label : "");
        const double top = 1 - (double)row / (double)screen->height, half = 0.5 / (double)screen->height;
        for (size_t column = 0; column < screen->width; column++) {
            const double across = ((double)column + 0.5) / (double)screen->width;
            write_cell(screen, shade_at(screen, across, top - half / 2), shade_at(screen, across, top - 1.5 * half));
        }
        fputc('\n', stream);
    }
    const int half = (int)screen->width / 2;
    fprintf(stream, "%*s%-*.4g%s%*.4g\n", MARGIN, "", half, frame->x.low, screen->figure->x.label, half - 1,
            frame->x.high);
}

static bool write_figure(FILE *stream, const Figure *figure, PdecArena *arena, PdecDiagnostics *diagnostics) {
    struct winsize window = {};
    const bool is_terminal = ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    const size_t width = is_terminal ? pdec_min(pdec_max(window.ws_col, 40), DETAIL) - 1 : 79;
    const size_t height = is_terminal ? pdec_min(pdec_max(window.ws_row, 14) - 4, 30) : 22;
    if (figure->image) {
        Screen screen = {stream,         figure, figure_frame(figure),
                         width - MARGIN, height, is_terminal && !getenv("NO_COLOR")};
        const double aspect = figure_aspect(figure) / 2; /* a character is twice as high as it is wide */
        if (isfinite(aspect)) {
            screen.width = (size_t)fmax(fmin((double)screen.width, (double)height / aspect), KEY_WIDTH);
            screen.height = (size_t)fmax(fmin((double)height, (double)screen.width * aspect), 5);
        }
        write_map(&screen);
        return true;
    }
    const Drawing drawing = gnuplot_draw(figure, 1, (Canvas){CANVAS_TEXT, width, height, 0}, arena);
    if (drawing.failure)
        pdec_report(diagnostics, (PdecMessage){.help = GNUPLOT_HELP}, "%s", drawing.failure);
    else
        fputs(drawing.bytes, stream);
    return !drawing.failure;
}

bool terminal_plot(FILE *stream, const PdecOutputs *outputs, const PdecGrid *at, PdecDiagnostics *diagnostics) {
    Album album = {.arena = pdec_arena_create(), .detail = DETAIL};
    bool is_drawn = album_add_outputs(&album, outputs, at, diagnostics);
    for (size_t f = 0; f < album.count && is_drawn; f++)
        is_drawn = write_figure(stream, &album.figures[f], album.arena, diagnostics);
    pdec_arena_destroy(album.arena);
    return is_drawn;
}
