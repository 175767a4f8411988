#include "train/joint/tether.h"

#include "base/memory.h"
#include "network/shape.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

static bool has_equalities(const PdecSystem *system) {
    bool found = false;
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        for (size_t c = 0; c < block->rows; c++)
            found |= !system->instance->program->terms[block->term].is_inequality[c];
    return found;
}

bool pdec_tether_is_needed(const PdecSystem *system, const PdecModel *model) {
    PdecModel *zero = pdec_model_copy(model);
    for (size_t o = 0; o < model->program->output_total; o++) {
        pdec_shape_scale_head(zero, o, 0);
        zero->outputs[o].offset = 0;
    }
    pdec_engine_load(system->engine, zero);
    double *values = PDEC_NEW(double, system->slot_count);
    const double merit = pdec_system_evaluate(system, values);
    free(values);
    pdec_model_destroy(zero);
    return merit == 0 && has_equalities(system);
}

/* nullptr where no term reads the network. */
static const PdecBatch *most_points(const PdecSystem *system, size_t network) {
    const PdecBatch *most = nullptr;
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++)
        if (pdec_kernel_reads(system->instance->program, block->batch->kernel, network) &&
            (!most || block->batch->count > most->count))
            most = block->batch;
    return most;
}

static void tie_network(const PdecTraining *training, PdecSystem *system, size_t kernel, const PdecBatch *points,
                        double strength) {
    PdecBatch *batch = pdec_batch_create(training->instance->program, kernel, points->count);
    pdec_batch_gather(training->instance, batch, points, nullptr);
    double *values = pdec_batch_values(training, batch);
    const PdecBlock *block = pdec_system_append(system, batch);
    for (size_t first = 0; first < block->rows * batch->stride; first += batch->stride) {
        double square = 0;
        for (size_t i = first; i < first + batch->count; i++)
            square += values[i] * values[i];
        for (size_t i = first; isnormal(square) && i < first + batch->count; i++) {
            system->weights[block->first + i] = sqrt(strength / square);
            system->shifts[block->first + i] = -values[i];
        }
    }
    free(values);
}

void pdec_tether_add(const PdecTraining *training, PdecSystem *system, double strength) {
    const PdecProgram *program = training->instance->program;
    for (size_t n = 0; n < program->network_count; n++) {
        const PdecBatch *points = most_points(system, n);
        if (points)
            tie_network(training, system, program->networks[n].kernel, points, strength);
    }
}
