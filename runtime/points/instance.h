/* A program made definite: its constants are set, its files are read, and its fields can be evaluated. */
#ifndef PDEC_POINTS_INSTANCE_H
#define PDEC_POINTS_INSTANCE_H

#include "base/diagnostic.h"
#include "pdec/program.h"
#include "points/sheet.h"
#include "ranks/ranks.h"

/* What stands in for one of the program's files. */
typedef struct {
    const char *path;  /* where to read it, and its name in messages */
    const char *bytes; /* its content where that is at hand already, as in a trainer; else nullptr */
    size_t size;
} PdecFileContent;

typedef struct {
    const PdecProgram *program;
    const PdecCode *code;
    PdecContext context;    /* its scalars hold the constants and what derives from them */
    PdecTable **tables;     /* for each of the program's files; nullptr for one that was left out */
    PdecSheet *sheets;      /* likewise; each is filled when a term first takes rows from it */
    const PdecRanks *ranks; /* that share its kernels' work; nullptr at first */
} PdecInstance;

/* `given` has a value or NaN for each scalar that is a constant, or is nullptr. `files` has an entry for each of the
 * program's files, and one without a path is left out; nullptr reads them all from beside the program. Reports and
 * returns nullptr where a file, a range or a field is at fault. */
PdecInstance *pdec_instance_create(const PdecProgram *program, const PdecCode *code, const double *given,
                                   const PdecFileContent *files, PdecDiagnostics *diagnostics);
void pdec_instance_destroy(PdecInstance *instance);

static inline double pdec_scalar(const PdecInstance *instance, size_t index) {
    return instance->context.scalars[index];
}

/* Of a coordinate. */
typedef struct {
    double low, high, size;
    double noise; /* what rounding can move a point by */
    double slack; /* a point so near a surface is on it */
    bool is_space, is_periodic;
} PdecRange;

PdecRange pdec_range(const PdecInstance *instance, size_t axis);

/* Runs a map without a frame over `count` points on the calling thread. Both strides must leave room for `count`
 * rounded up to PDEC_MAX_LANES. */
void pdec_map_run(const PdecInstance *instance, size_t map, const double *columns, size_t column_stride, double *rows,
                  size_t row_stride, size_t count);

#endif
