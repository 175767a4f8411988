#include "output/outputs.h"

#include "base/memory.h"
#include "points/domain.h"

#include <stdlib.h>

/* Brackets keep a spreadsheet from taking `-k*u_x` for a formula of its own. */
static char *column_name(const char *output) {
    return pdec_format(output[0] == '-' || output[0] == '+' ? "(%s)" : "%s", output);
}

/* The places of its `strays` are its own, which have been found sound by then. */
static PdecEvaluator evaluator_of(const PdecInstance *instance, PdecEngine *engine, const PdecOutput *output,
                                  PdecDiagnostics *diagnostics) {
    PdecEvaluator evaluator = pdec_evaluator_create(instance, engine, output->place, output->kernel, diagnostics);
    if (evaluator.source && output->strays != PDEC_NONE) {
        evaluator.strays = PDEC_NEW(PdecEvaluator, 1);
        *evaluator.strays = pdec_evaluator_create(instance, engine, output->place, output->strays, diagnostics);
    }
    return evaluator;
}

PdecOutputs *pdec_outputs_create(const PdecInstance *instance, PdecEngine *engine, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    PdecOutputs *outputs = PDEC_NEW(PdecOutputs, 1);
    outputs->instance = instance;
    outputs->evaluators = PDEC_NEW(PdecEvaluator, program->output_count);
    outputs->names = PDEC_NEW(char *, program->output_count);
    for (size_t c = 0; c < program->output_count; c++) {
        const PdecOutput *output = &program->outputs[c];
        outputs->evaluators[c] = evaluator_of(instance, engine, output, diagnostics);
        if (!outputs->evaluators[c].source) {
            pdec_outputs_destroy(outputs);
            return nullptr;
        }
        outputs->names[outputs->column_count++] = column_name(output->name);
        for (size_t a = 0; a < program->coordinate_count; a++)
            outputs->uses[a] |= outputs->evaluators[c].uses[a];
    }
    return outputs;
}

void pdec_outputs_destroy(PdecOutputs *outputs) {
    if (!outputs)
        return;
    for (size_t c = 0; c < outputs->column_count; c++) {
        pdec_evaluator_destroy(&outputs->evaluators[c]);
        free(outputs->names[c]);
    }
    free(outputs->names);
    free(outputs->evaluators);
    free(outputs);
}

void pdec_outputs_values(const PdecOutputs *outputs, const double *coordinates, size_t count, double *values) {
    for (size_t c = 0; c < outputs->column_count; c++)
        pdec_evaluator_values(&outputs->evaluators[c], coordinates, count, values + c * count);
}

static void check_column(const PdecOutputs *outputs, size_t column, const double *coordinates, size_t count,
                         PdecDiagnostics *diagnostics) {
    const PdecProgram *program = outputs->instance->program;
    const PdecEvaluator *evaluator = &outputs->evaluators[column];
    double *strays = PDEC_NEW(double, count), point[PDEC_MAX_COORDINATES];
    pdec_evaluator_values(evaluator->strays, coordinates, count, strays);
    size_t first = PDEC_NONE;
    bool has_values = false;
    for (size_t i = count; i-- > 0;) {
        first = strays[i] > 0 ? i : first;
        has_values |= strays[i] == 0;
    }
    free(strays);
    if (first == PDEC_NONE)
        return;
    for (size_t a = 0; a < program->coordinate_count; a++)
        point[a] = coordinates[a * count + first];
    char *text = pdec_point_text(program, evaluator->uses, point);
    pdec_report(diagnostics, (PdecMessage){.is_warning = has_values, .help = PDEC_STRAY_HELP},
                "`%s` %s a network outside the domain%s%s", program->outputs[column].name,
                has_values ? "is nan where it calls" : "calls", *text ? ", as" : "", text);
    free(text);
}

bool pdec_outputs_check(const PdecOutputs *outputs, const double *coordinates, size_t count,
                        PdecDiagnostics *diagnostics) {
    const size_t errors = diagnostics->error_count;
    for (size_t c = 0; c < outputs->column_count; c++)
        if (outputs->evaluators[c].strays && !outputs->evaluators[c].extrapolates)
            check_column(outputs, c, coordinates, count, diagnostics);
    return diagnostics->error_count == errors;
}
