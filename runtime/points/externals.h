/* The functions that generated code asks the runtime for: fields, polygons, the roots of `kle` and the domain. */
#ifndef PDEC_POINTS_EXTERNALS_H
#define PDEC_POINTS_EXTERNALS_H

#include "points/field.h"
#include "points/polygon.h"

/* Both arrays run beside the program's externals, with nullptr for one of another kind or whose file was left out. */
struct PdecExternals {
    const PdecInstance *instance;
    PdecField **fields;
    PdecPolygon **polygons;
};

/* One that is not loaded gives NaN. */
PdecExternalCall pdec_externals_call;

#endif
