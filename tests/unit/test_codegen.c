/* Single routines against the C library and OpenBLAS, and what the plan makes of known problems. */
#include "base/memory.h"
#include "base/random.h"
#include "kernel/gram.h"
#include "rig.h"
#include "suite.h"
#include "symbolic/operators.h"

#include <cblas.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The value stream of a rule, on a vector of equal numbers. */
static double activate(const Rig *rig, double x) {
    const PdecProgram *program = rig->compiled->program;
    const PdecRule *rule = &rig->compiled->code->rules[program->kernels[program->terms[0].kernel].sites[0].rules[0]];
    alignas(PDEC_ALIGNMENT) union {
        float narrow[4 * (1 + PDEC_CELLS_AT_ONCE) * PDEC_MAX_LANES];
        double wide[2 * (1 + PDEC_CELLS_AT_ONCE) * PDEC_MAX_LANES];
    } sums = {}, units, saved;
    if (program->precision == PDEC_F32)
        sums.narrow[0] = (float)x;
    else
        sums.wide[0] = x;
    rule->forward(&sums, nullptr, &units, nullptr, nullptr, &saved, &sums, 0, 1, 1);
    return program->precision == PDEC_F32 ? units.narrow[0] : units.wide[0];
}

/* Errors count against the value itself, down to `floor` times the argument or 1, whichever is less. */
typedef struct {
    const char *name;
    double floor;
    double far_left; /* the value at -1e30, or NaN where it has none */
} Activation;

static void check_activation(Activation activation, PdecPrecision precision, PdecIsa isa) {
    char *text = pdec_format("space x in [0, 1] let f(s) = %s(s)\n"
                             "network u(x) = mlp(layers = [1], activation = f) equation u = 0",
                             activation.name);
    Rig rig = rig_create(text, precision, isa, 0);
    const double ulp = precision == PDEC_F32 ? FLT_EPSILON : DBL_EPSILON;
    for (size_t i = 0; i < 4000; i++) {
        const double x = (float)((i % 2 ? 1 : -1) * exp(18 * pdec_uniform(5, i) - 14));
        const double expected = operator_evaluate(operator_find(activation.name), &x);
        ASSERT_NEAR(activate(&rig, x), expected, 4 * ulp * fmax(fabs(expected), activation.floor * fmin(fabs(x), 1)));
    }
    CU_ASSERT(isnan(activate(&rig, NAN)));
    if (!isnan(activation.far_left))
        ASSERT_NEAR(activate(&rig, -1e30), activation.far_left, 1e-7);
    rig_destroy(&rig);
    free(text);
}

static void activations_are_good_to_four_ulp(void) {
    const Activation activations[] = {{"tanh", 0, -1}, {"sigmoid", 0, 0}, {"softplus", 0, 0}, {"exp", 0, 0},
                                      {"sin", 1, NAN}, {"cos", 1, NAN},   {"erfc", 1, 2}};
    for (size_t i = 0; i < PDEC_LENGTH(activations); i++)
        for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
            for (PdecPrecision precision = PDEC_F64; precision <= PDEC_F32 && pdec_isa_runs_here(isa); precision++)
                check_activation(activations[i], precision, isa);
}

static void check_functions(PdecPrecision precision, PdecIsa isa) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fputs("space x in [0.1, 0.9], y in [-2, 2] network u(x) reference [u, x^y", stream);
    for (Op op = OP_SIN; op < OP_COUNT; op++)
        fprintf(stream, ", %s(x%s)", operator_info(op)->name, operator_info(op)->arity == 2 ? ", y" : "");
    fputs("] = 0 equation u = 0", stream);
    fclose(stream);
    Rig rig = rig_create(text, precision, isa, 0);
    PdecBatch *batch = rig_points(&rig, 0, 37, 0);
    double *values = PDEC_NEW(double, 2 * batch->stride * OP_COUNT);
    pdec_engine_values(rig.engine, batch, values);
    for (size_t i = 0; i < batch->count; i++)
        for (Op op = OP_SIN - 1; op < OP_COUNT; op++) {
            const double operands[] = {pdec_batch_column(batch, 0)[i], pdec_batch_column(batch, 1)[i]};
            const double expected = operator_evaluate(op < OP_SIN ? OP_POWER : op, operands);
            ASSERT_NEAR(values[(op + 2 - OP_SIN) * batch->stride + i], expected, 2e-15 * (1 + fabs(expected)));
        }
    free(values);
    pdec_batch_destroy(batch);
    rig_destroy(&rig);
    free(text);
}

static void every_function_matches_the_c_library(void) {
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        for (PdecPrecision precision = PDEC_F64; precision <= PDEC_F32 && pdec_isa_runs_here(isa); precision++)
            check_functions(precision, isa);
}

static void check_gram(const PdecCode *code, size_t order, size_t depth) {
    const size_t stride = pdec_round_up(order, PDEC_MAX_LANES);
    double *a = PDEC_NEW(double, order *depth), *fast = PDEC_NEW(double, order *stride),
           *slow = PDEC_NEW(double, order *stride);
    for (size_t i = 0; i < order * depth; i++)
        a[i] = pdec_normal(order, i);
    for (size_t i = 0; i < order * stride; i++)
        fast[i] = slow[i] = pdec_uniform(depth, i);
    pdec_gram_add(code, order, depth, -0.5, a, depth, fast, stride);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)order, (int)depth, -0.5, a, (int)depth, 1, slow,
                (int)stride);
    for (size_t i = 0; i < order; i++)
        for (size_t j = 0; j <= i; j++)
            ASSERT_NEAR(fast[i * stride + j], slow[i * stride + j], 1e-14 * (double)depth);
    free(a);
    free(fast);
    free(slow);
}

static void gram_matrices_match_openblas(void) {
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++) {
        if (!pdec_isa_runs_here(isa))
            continue;
        Rig rig = rig_create("space x in [0, 1] network u(x) equation u = 0", isa % 2 ? PDEC_F32 : PDEC_F64, isa, 0);
        check_gram(rig.compiled->code, 1, 1);
        check_gram(rig.compiled->code, 25, 7);
        check_gram(rig.compiled->code, 211, 531);
        rig_destroy(&rig);
    }
}

static Plan *plan_of(const char *text) {
    return compile_plan(&(CheckRequest){.file = {"test.pde", text}}, PDEC_F32, &(PdecDiagnostics){});
}

static void check_plan(const char *equation, size_t streams, size_t hoisted) {
    char *text = pdec_format("space x in [0, 1], y in [0, 2] unknown k = 1 network [u, v](x, y) equation %s", equation);
    const Plan *plan = plan_of(text);
    const PdecKernel *kernel = &plan->problem->program.kernels[plan->problem->program.terms[0].kernel];
    ASSERT_NEAR((double)kernel->sites[0].streams, (double)streams, 0);
    ASSERT_NEAR((double)kernel->hoisted_count, (double)hoisted, 0);
    problem_destroy(plan->problem);
    free(text);
}

static void streams_collapse_and_sources_are_hoisted(void) {
    check_plan("u_y + u*u_x = 0.1*u_xx", 3, 0);
    check_plan("laplacian(u) = sin(x)*exp(y)", 4, 1);
    check_plan("[laplacian(u) + v_x, u*v - laplacian(v)] = 0", 4, 0);
    check_plan("laplacian(laplacian(u)) = 1", 9, 0);
    check_plan("u_xx*u_yy = 1", 5, 0);
    check_plan("k*u_xx + u_yy = 0", 5, 0);
    check_plan("u_xx + u_yy + sign(u_xx) = 0", 5, 0);
}

/* It cannot run on every host, but every host can generate it. */
static void neon_code_is_vector_code(void) {
    const Plan *plan = plan_of("space x in [0, 1] network u(x) equation u_xx = sin(u)");
    const Emitted assembly = codegen_emit(plan, PDEC_ISA_NEON, FORM_ASSEMBLY, "code");
    CU_ASSERT_PTR_NOT_NULL(strstr(assembly.bytes, "fmla"));
    CU_ASSERT_PTR_NOT_NULL(strstr(assembly.bytes, ".4s"));
    free(assembly.bytes);
    problem_destroy(plan->problem);
}

SUITE(TEST(activations_are_good_to_four_ulp), TEST(every_function_matches_the_c_library),
      TEST(gram_matrices_match_openblas), TEST(streams_collapse_and_sources_are_hoisted),
      TEST(neon_code_is_vector_code))
