#include "network/layers_fit.h"

static bool has_rule(const PdecProgram *program, const PdecLayer *layer) {
    if (layer->activation >= PDEC_MAX_ACTIVATIONS)
        return false;
    for (size_t k = 0; k < program->kernel_count; k++)
        for (size_t s = 0; s < program->kernels[k].site_count; s++) {
            const PdecSite *site = &program->kernels[k].sites[s];
            if (site->network == layer->network && site->rules[layer->activation] == PDEC_NONE)
                return false;
        }
    return true;
}

static bool follows(const PdecLayer *before, const PdecLayer *layer) {
    if (before->activation == PDEC_HEAD)
        return layer->network == before->network || layer->network == before->network + 1;
    return layer->network == before->network && (before->is_frozen || !layer->is_frozen);
}

bool pdec_layers_fit(const PdecProgram *program, const PdecLayer *layers, size_t count) {
    for (size_t l = 0; l < count; l++) {
        const PdecLayer *layer = &layers[l];
        if (layer->network >= program->network_count || !(l ? follows(layer - 1, layer) : layer->network == 0))
            return false;
        if (layer->activation == PDEC_HEAD
                ? layer->outputs != program->networks[layer->network].output_count
                : !layer->outputs || layer->outputs > PDEC_MAX_READ_WIDTH || !has_rule(program, layer))
            return false;
    }
    if (count == 0)
        return program->network_count == 0;
    return layers[count - 1].activation == PDEC_HEAD && layers[count - 1].network + 1 == program->network_count;
}
