/* What a picture shows, apart from how it is drawn. Values that are not finite leave gaps. */
#ifndef PDEC_RESULTS_PICTURE_FIGURE_H
#define PDEC_RESULTS_PICTURE_FIGURE_H

#include "base/arena.h"

typedef enum {
    MARK_LINE,
    MARK_DASHES,
    MARK_DOTS
} Mark;

typedef struct {
    const char *name; /* in the legend; may be nullptr */
    Mark mark;
    size_t count;
    const double *x, *y;
    const double *shades; /* for dots that take their colour from a value; else nullptr */
} Series;

typedef struct {
    double low, high;
} Range;

typedef struct {
    const char *label; /* may be nullptr */
    Range range;       /* an empty one is fitted to the values */
    bool is_log;
} Axis;

typedef struct {
    const char *title;
    Axis x, y;
    const double *image; /* [up][across], the outer pixels centred on the ends of the axes; may be nullptr */
    size_t across, up;
    Series *series;
    size_t series_count;
    Range colours;    /* spanned at least, where it is not empty */
    bool is_signed;   /* the colours part at zero, as for an error */
    bool keeps_shape; /* both axes are lengths */
} Figure;

typedef struct {
    PdecArena *arena; /* owns the figures and their values */
    size_t detail;    /* the most pixels along the side of a map */
    Figure *figures;
    size_t count;
} Album;

void album_add(Album *album, Figure figure);
void figure_add(PdecArena *arena, Figure *figure, Series series);

/* Whether a number can be placed on an axis. */
bool figure_shows(double value, bool is_log);

/* The least and the greatest of the values that can be shown; low > high where there is none. */
Range range_of(const double *values, size_t count, bool is_log);

Range range_join(Range a, Range b);

/* What the axes and the colours span. None is empty. */
typedef struct {
    Range x, y, colours;
    bool has_colours;
} Frame;

Frame figure_frame(const Figure *figure);

/* Height over width where the figure is drawn to scale; infinite where it fills its panel. */
double figure_aspect(const Figure *figure);

/* Whether it is so long that it needs a panel half again as wide, and lower. */
bool figure_is_long(const Figure *figure);

typedef struct {
    unsigned char red, green, blue;
} Colour;

/* The colour that stands for a value at `position`, from 0 to 1, in the range of the colours. */
Colour figure_colour(const Figure *figure, double position);

#endif
