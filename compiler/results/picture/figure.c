#include "results/picture/figure.h"

#include "base/memory.h"

#include <math.h>

void album_add(Album *album, Figure figure) {
    PDEC_PUSH(album->arena, album->figures, album->count, figure);
}

void figure_add(PdecArena *arena, Figure *figure, Series series) {
    PDEC_PUSH(arena, figure->series, figure->series_count, series);
}

bool figure_shows(double value, bool is_log) {
    return fabs(value) < 1e150 && (!is_log || value > 1e-150);
}

Range range_join(Range a, Range b) {
    return (Range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

Range range_of(const double *values, size_t count, bool is_log) {
    Range range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        if (figure_shows(values[i], is_log))
            range = range_join(range, (Range){values[i], values[i]});
    return range;
}

/* Gives a range of one value, or of none, some width. */
static Range opened(Range range) {
    const double size = fmax(fabs(range.low), fabs(range.high));
    if (range.low > range.high || size < 1e-150)
        return (Range){-1, 1};
    return range.high - range.low > 1e-12 * size ? range : (Range){range.low - size / 10, range.high + size / 10};
}

static Range fitted(const Axis *axis, Range values, double margin) {
    if (axis->range.low < axis->range.high)
        return axis->range;
    if (axis->is_log)
        return values.low > values.high
                   ? (Range){0.1, 10}
                   : (Range){pow(10, floor(log10(values.low) - 0.01)), pow(10, ceil(log10(values.high) + 0.01))};
    const Range range = opened(values);
    return (Range){range.low - margin * (range.high - range.low), range.high + margin * (range.high - range.low)};
}

Frame figure_frame(const Figure *figure) {
    Range x = range_of(nullptr, 0, false), y = x, colours = range_of(figure->image, figure->across * figure->up, false);
    bool has_colours = figure->image != nullptr, has_dots = false;
    for (size_t s = 0; s < figure->series_count; s++) {
        const Series *series = &figure->series[s];
        x = range_join(x, range_of(series->x, series->count, figure->x.is_log));
        y = range_join(y, range_of(series->y, series->count, figure->y.is_log));
        if (series->shades)
            colours = range_join(colours, range_of(series->shades, series->count, false));
        has_colours |= series->shades != nullptr;
        has_dots |= series->mark == MARK_DOTS;
    }
    if (figure->colours.low < figure->colours.high)
        colours = range_join(colours, figure->colours);
    if (figure->is_signed && colours.low <= colours.high)
        colours = range_join(colours, (Range){-colours.high, -colours.low});
    return (Frame){fitted(&figure->x, x, has_dots ? 0.04 : 0), fitted(&figure->y, y, 0.04), opened(colours),
                   has_colours};
}

double figure_aspect(const Figure *figure) {
    const Frame frame = figure_frame(figure);
    const double aspect = (frame.y.high - frame.y.low) / (frame.x.high - frame.x.low);
    return figure->keeps_shape && aspect > 1.0 / 8 && aspect < 3 ? aspect : (double)INFINITY;
}

bool figure_is_long(const Figure *figure) {
    return figure_aspect(figure) < 0.4;
}

Colour figure_colour(const Figure *figure, double position) {
    enum {
        STOPS = 9
    };
    /* Viridis, and blue through white to red: both read well in grey and with weak colour vision. */
    static const unsigned stops[2][STOPS] = {
        {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
        {0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b}};
    const double along = fmin(fmax(position, 0), 1) * (STOPS - 1);
    const size_t before = pdec_min((size_t)along, STOPS - 2);
    const unsigned *pair = &stops[figure->is_signed][before];
    const double share = along - (double)before;
    unsigned char parts[3];
    for (unsigned p = 0; p < 3; p++)
        parts[p] = (unsigned char)lround((1 - share) * (pair[0] >> 8 * p & 255) + share * (pair[1] >> 8 * p & 255));
    return (Colour){parts[2], parts[1], parts[0]};
}
