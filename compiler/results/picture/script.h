/* Figures in gnuplot's language. Users' text enters a script only as escaped strings, and no path does. */
#ifndef PDEC_RESULTS_PICTURE_SCRIPT_H
#define PDEC_RESULTS_PICTURE_SCRIPT_H

#include "results/picture/figure.h"

#include <stdio.h>

enum {
    SCRIPT_DATA_DESCRIPTOR = 3 /* where a script expects its numbers */
};

typedef enum {
    CANVAS_PNG,
    CANVAS_SVG,
    CANVAS_TEXT
} CanvasKind;

typedef struct {
    CanvasKind kind;
    size_t width, height; /* of each figure, in pixels or characters */
    size_t columns;       /* of figures in one picture; 0 draws a picture of each, one after the other */
} Canvas;

/* There must be a figure. The numbers go to `data`, in binary. */
void script_write(FILE *script, FILE *data, const Figure *figures, size_t count, Canvas canvas);

#endif
