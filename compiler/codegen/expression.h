/* A routine's expressions become vector instructions. */
#ifndef PDEC_CODEGEN_EXPRESSION_H
#define PDEC_CODEGEN_EXPRESSION_H

#include "codegen/emitter.h"

/* Where a routine's function keeps each space: item i is at base + i * stride. */
typedef struct {
    Value bases[SPACE_COUNT];
    Value strides[SPACE_COUNT]; /* in bytes */
    Value context;              /* the PdecContext of a map; nullptr in a rule */
    PdecPrecision frame_precision;
    size_t parts;                    /* a vector is kept in this many pieces */
    Value part_strides[SPACE_COUNT]; /* between them, where there are several */
} Memory;

/* Emits the routine's loads, arithmetic and stores, and returns how many nodes that took. */
size_t emit_routine(const Emitter *emitter, const Graph *graph, const Routine *routine, const Memory *memory);

#endif
