/* The rows of a table that a term takes as its points. */
#ifndef PDEC_POINTS_ROWS_H
#define PDEC_POINTS_ROWS_H

#include "points/instance.h"

typedef struct {
    size_t count, missing_count, outside_count;
    /* For each coordinate and then each of the kernel's inputs. nullptr for an integral, and for a coordinate that is
     * not read: that one is at its entry in `rests`. */
    const double **columns;
    double *rests;
    /* The columns lie in the instance's sheet, or in one of these. */
    PdecSheet sheet; /* the term's own, read only where the shared one cannot be */
    double *copies;  /* where some rows are left out */
    double *normals; /* [coordinate][row], on a boundary */
} PdecTableRows;

/* Reports and returns nullptr where the table is at fault or no row is left. */
PdecTableRows *pdec_rows_read(const PdecInstance *instance, const PdecPlace *place, const PdecKernel *kernel,
                              PdecDiagnostics *diagnostics);
void pdec_rows_destroy(PdecTableRows *rows);

#endif
