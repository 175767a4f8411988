#include "placed.h"

#include <stdlib.h>
#include <string.h>

Placed placed_create(const char *text, const char *table) {
    Placed placed = {};
    size_t size;
    PdecDiagnostics diagnostics = {.stream = open_memstream(&placed.messages, &size)};
    const CheckRequest request = {.file = {"place.pde", text}, .is_partial = true};
    placed.compiled = compile(&request, PDEC_F64, pdec_isa_of_host(), &diagnostics);
    if (placed.compiled) {
        const PdecProgram *program = placed.compiled->program;
        const PdecFileContent file = {"table.csv", table, table ? strlen(table) : 0};
        placed.term = &program->terms[program->term_count - 1];
        placed.instance = pdec_instance_create(program, placed.compiled->code, nullptr, &file, &diagnostics);
    }
    if (placed.instance)
        placed.source = pdec_source_create(placed.instance, placed.term->place, placed.term->kernel, &diagnostics);
    fclose(diagnostics.stream);
    return placed;
}

void placed_destroy(Placed *placed) {
    pdec_source_destroy(placed->source);
    pdec_instance_destroy(placed->instance);
    if (placed->compiled)
        compiled_destroy(placed->compiled);
    free(placed->messages);
}

const double *placed_normal(const Placed *placed, const PdecBatch *batch, size_t axis) {
    const PdecProgram *program = placed->compiled->program;
    const PdecKernel *kernel = &program->kernels[batch->kernel];
    for (size_t i = 0; i < kernel->input_count; i++)
        if (program->inputs[kernel->inputs[i]].kind == PDEC_NORMAL && program->inputs[kernel->inputs[i]].axis == axis)
            return pdec_batch_column(batch, program->coordinate_count + i);
    return nullptr;
}
