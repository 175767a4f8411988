/* Runs gnuplot, without a shell and without the user's start-up file. */
#ifndef PDEC_RESULTS_PICTURE_GNUPLOT_H
#define PDEC_RESULTS_PICTURE_GNUPLOT_H

#include "base/diagnostic.h"
#include "results/picture/script.h"
#include "run/flags.h"

#define GNUPLOT_HELP "pictures are drawn by gnuplot; on Debian it is the package gnuplot-nox"

typedef struct {
    const char *bytes; /* followed by a zero byte */
    size_t size;
    const char *failure; /* why there are none; else nullptr */
} Drawing;

/* The drawing lives in the arena. */
Drawing gnuplot_draw(const Figure *figures, size_t count, Canvas canvas, PdecArena *arena);

/* Reports a path from the command line that does not end in .png or .svg. nullptr, for no file, may proceed. */
PdecExit gnuplot_check_path(const char *path);

/* All figures in one picture, in the format that the path's ending names. Reports and returns false on a fault. */
bool gnuplot_save(const Album *album, const char *path, PdecDiagnostics *diagnostics);

#endif
