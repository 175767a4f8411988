#include "points/externals.h"

#include "points/domain.h"
#include "points/kle.h"

#include <math.h>
#include <string.h>

static double evaluate(const PdecExternals *externals, size_t index, const PdecPartial *partial, const double *point) {
    const PdecExternal *external = &externals->instance->program->externals[index];
    if (external->kind == PDEC_KLE)
        return pdec_kle_root((size_t)point[0], (size_t)point[1], point[2], point + 3, external->arity - 3);
    if (externals->fields[index])
        return pdec_field_evaluate(externals->fields[index], partial, point);
    return externals->polygons[index] ? pdec_polygon_evaluate(externals->polygons[index], partial, point) : NAN;
}

static void test_outside(const PdecInstance *instance, const PdecExternal *external, const double *arguments,
                         double *results, size_t count) {
    double coordinates[PDEC_MAX_COORDINATES * PDEC_MAX_LANES];
    bool is_known[PDEC_MAX_COORDINATES] = {false}, inside[PDEC_MAX_LANES];
    for (size_t j = 0; j < external->arity; j++) {
        is_known[external->coordinates[j]] = true;
        memcpy(coordinates + external->coordinates[j] * count, arguments + j * count, count * sizeof(double));
    }
    pdec_domain_contains(instance, is_known, coordinates, count, inside);
    for (size_t i = 0; i < count; i++)
        results[i] = !inside[i];
}

void pdec_externals_call(const PdecExternals *externals, size_t external, const PdecPartial *partial,
                         const double *arguments, double *results, size_t count) {
    const PdecExternal *own = &externals->instance->program->externals[external];
    if (own->kind == PDEC_OUTSIDE) {
        test_outside(externals->instance, own, arguments, results, count);
        return;
    }
    double point[PDEC_MAX_ARITY];
    point[0] = point[1] = point[2] = 0; /* clearing it all would cost as much as a call */
    for (size_t i = 0; i < count; i++) {
        bool repeats = i > 0; /* as the lanes that pad a vector do */
        for (size_t j = 0; j < own->arity; j++) {
            point[j] = arguments[j * count + i];
            repeats = repeats && point[j] == arguments[j * count + i - 1];
        }
        results[i] = repeats ? results[i - 1] : evaluate(externals, external, partial, point);
    }
}
