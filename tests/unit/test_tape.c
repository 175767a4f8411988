/* Training alone decides when a network has several branches, so the exports of one are tested on a model made here. */
#include "base/memory.h"
#include "base/random.h"
#include "results/export/tape.h"
#include "suite.h"
#include "symbolic/operators.h"

#include <stdlib.h>

enum {
    WIDEST = 8
};

typedef double Values[WIDEST];

static void run_affine(const Tape *tape, const Step *step, Values *values, double *result) {
    const TapeTable *table = &tape->tables[step->index];
    for (size_t c = 0; c < step->width; c++) {
        result[c] = step->bias == PDEC_NONE ? 0 : tape->tables[step->bias].first[c];
        for (size_t o = 0, row = 0; o < step->operand_count; o++)
            for (size_t i = 0; i < tape->steps[step->operands[o]].width; i++)
                result[c] += values[step->operands[o]][i] * table->first[row++ * table->stride + c];
    }
}

static void run_operator(const Tape *tape, const Step *step, Values *values, double *result) {
    for (size_t i = 0; i < step->width; i++) {
        double operands[3] = {};
        for (size_t o = 0; o < step->operand_count; o++)
            operands[o] = values[step->operands[o]][tape->steps[step->operands[o]].width > 1 ? i : 0];
        result[i] = operator_evaluate(step->op, operands);
    }
}

static void assert_tape_matches_engine(const Solution *solution, const double *point) {
    Tape *tape = tape_create(solution, nullptr, &(PdecDiagnostics){.stream = stderr});
    Values *values = PDEC_NEW(Values, tape->step_count), expected;
    for (size_t s = 0; s < tape->step_count; s++) {
        const Step *step = &tape->steps[s];
        if (step->kind == STEP_AFFINE)
            run_affine(tape, step, values, values[s]);
        else if (step->kind == STEP_OPERATOR)
            run_operator(tape, step, values, values[s]);
        else
            values[s][0] = step->kind == STEP_COORDINATE ? point[step->index] : step->number;
    }
    pdec_outputs_values(solution->outputs, point, 1, expected);
    for (size_t c = 0; c < solution->outputs->column_count; c++) {
        CU_ASSERT(fabs(expected[c]) > 1e-3);
        ASSERT_NEAR(values[tape->results[c]][0], expected[c], 1e-12 * fabs(expected[c]));
    }
    free(values);
    tape_destroy(tape);
}

static void branches_add_up(void) {
    const CheckRequest request = {.file = {"branches.pde", "space x in [0, 2] time t in [1, 3] network [u, v](x, t) "
                                                           "equation u = v output u, v, u_xx, v_xt, u_t(x/2, 2)"}};
    const PdecLayer layers[] = {{.outputs = 5, .activation = PDEC_SINE, .is_frozen = true},
                                {.outputs = 4, .activation = PDEC_TANH},
                                {.outputs = 2, .activation = PDEC_HEAD},
                                {.outputs = WIDEST, .activation = PDEC_TANH},
                                {.outputs = 2, .activation = PDEC_HEAD}};
    PdecDiagnostics diagnostics = {.stream = stderr};
    Compiled *compiled = compile(&request, PDEC_F64, pdec_isa_of_host(), &diagnostics);
    Solution solution = {.compiled = compiled,
                         .instance =
                             pdec_instance_create(compiled->program, compiled->code, nullptr, nullptr, &diagnostics),
                         .model = pdec_model_create(compiled->program, layers, PDEC_LENGTH(layers))};
    for (size_t w = 0; w < solution.model->weight_count; w++)
        solution.model->weights[w] = pdec_normal(1, w);
    solution.model->outputs[1] = (PdecScaling){293, 20};
    solution.engine = pdec_engine_create(solution.instance);
    pdec_engine_load(solution.engine, solution.model);
    solution.outputs = pdec_outputs_create(solution.instance, solution.engine, &diagnostics);
    assert_tape_matches_engine(&solution, (const double[]){0.7, 2.4});
    pdec_outputs_destroy(solution.outputs);
    pdec_engine_destroy(solution.engine);
    pdec_model_destroy(solution.model);
    pdec_instance_destroy(solution.instance);
    compiled_destroy(compiled);
}

SUITE(TEST(branches_add_up))
