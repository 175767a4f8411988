/* Pictures of the course of training. */
#ifndef PDEC_RESULTS_PICTURE_COURSE_H
#define PDEC_RESULTS_PICTURE_COURSE_H

#include "base/diagnostic.h"
#include "results/picture/figure.h"

/* The terms, the multipliers and each unknown against the step, from a run's history. Adds none where that has no
 * rows. */
void album_add_course(Album *album, const PdecProgram *program, const char *path, PdecDiagnostics *diagnostics);

#endif
