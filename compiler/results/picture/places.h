/* A picture of where each term's points lie, to check a problem by before training it. */
#ifndef PDEC_RESULTS_PICTURE_PLACES_H
#define PDEC_RESULTS_PICTURE_PLACES_H

#include "points/instance.h"

/* Writes PNG or SVG, by the path's ending. Reports and returns false on a fault. */
bool places_plot(const PdecInstance *instance, const char *path, PdecDiagnostics *diagnostics);

#endif
