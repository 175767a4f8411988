/* Crowds points round small holes, as many in each octave of the distance, since even ones would miss what happens
 * there. */
#ifndef PDEC_POINTS_HOLES_H
#define PDEC_POINTS_HOLES_H

#include "points/locus.h"

/* As pdec_locus_sample, whose weights still make a quadrature. Only a locus that fills space is crowded. */
PdecPoints pdec_holes_sample(const PdecLocus *locus, size_t count, uint64_t key, PdecWindow window);

#endif
