/* Generated kernels against the slow evaluation. PDEC_PROGRAMS sets how many random programs are tried. */
#include "base/memory.h"
#include "base/random.h"
#include "generator.h"
#include "oracle.h"
#include "points/source.h"
#include "rig.h"
#include "suite.h"

#include <omp.h>
#include <stdlib.h>

enum {
    PROGRAMS = 200,
    ORACLE_POINTS = 2 /* the first and the last, which is in a part of a vector */
};

/* Every kernel's results on one batch, with a random direction and a random vector to multiply by. */
typedef struct {
    const PdecBatch *batch;
    size_t components, parameters, rows;
    double *direction, *vector, *values, *jacobian, *jv, *jtv, *lengths;
} Results;

static Results run_kernels(const Rig *rig, const PdecBatch *batch, PdecArena *arena) {
    const size_t components = rig->compiled->program->kernels[batch->kernel].component_count;
    const size_t parameters = rig->model->parameter_count, rows = components * batch->count;
    const Results results = {batch,
                             components,
                             parameters,
                             rows,
                             PDEC_MAKE(arena, double, parameters),
                             PDEC_MAKE(arena, double, components * batch->stride),
                             PDEC_MAKE(arena, double, components * batch->stride),
                             PDEC_MAKE(arena, double, parameters *rows),
                             PDEC_MAKE(arena, double, rows),
                             PDEC_MAKE(arena, double, parameters),
                             PDEC_MAKE(arena, double, rows)};
    for (size_t p = 0; p < parameters; p++)
        results.direction[p] = pdec_normal(1, p) / sqrt((double)parameters);
    for (size_t i = 0; i < components * batch->stride; i++)
        results.vector[i] = pdec_normal(2, i);
    for (size_t i = 0; i < parameters * rows; i++)
        results.jacobian[i] = NAN; /* every entry must be written */
    const PdecRows all = {.count = batch->count, .rows = components};
    pdec_engine_values(rig->engine, batch, results.values);
    pdec_engine_jacobian(rig->engine, batch, all, results.jacobian, rows);
    pdec_engine_jv(rig->engine, batch, all, results.direction, results.jv);
    pdec_engine_jtv(rig->engine, batch, results.vector, results.jtv);
    pdec_engine_row_lengths(rig->engine, batch, all, results.lengths);
    double *both = PDEC_MAKE(arena, double, 2 * rows);
    pdec_engine_lengths_and_jv(rig->engine, batch, all, results.direction, both);
    for (size_t row = 0; row < rows; row++)
        CU_ASSERT(both[row] == results.lengths[row] && both[rows + row] == results.jv[row]);
    return results;
}

/* The oracle checks Jv; this ties the Jacobian, its row lengths and the gradient to it. */
static void check_products(const Results *results, double rounding) {
    const size_t count = results->batch->count;
    for (size_t row = 0; row < results->rows; row++) {
        double product = 0, length = 0;
        for (size_t p = 0; p < results->parameters; p++) {
            product += results->jacobian[p * results->rows + row] * results->direction[p];
            length += pow(results->jacobian[p * results->rows + row], 2);
        }
        ASSERT_NEAR(results->jv[row], product, 1e-13 * sqrt(length));
        ASSERT_NEAR(results->lengths[row], length, 1e-13 * length);
    }
    for (size_t p = 0; p < results->parameters; p++) {
        double sum = 0, size = 0;
        for (size_t row = 0; row < results->rows; row++) {
            const double factor = results->vector[row / count * results->batch->stride + row % count];
            sum += results->jacobian[p * results->rows + row] * factor;
            size += sqrt(results->lengths[row]) * fabs(factor);
        }
        ASSERT_NEAR(results->jtv[p], sum, rounding * size);
    }
}

static void check_against_oracle(const Rig *rig, const Results *results, double rounding) {
    const PdecBatch *batch = results->batch;
    Oracle *oracle = oracle_create(rig->compiled->problem, rig->model);
    for (size_t c = 0; c < results->components; c++)
        for (size_t k = 0; k < ORACLE_POINTS; k++) {
            const size_t i = k * (batch->count - 1), row = c * batch->count + i;
            const double size = 1 + sqrt(results->lengths[row]);
            ASSERT_NEAR(results->values[c * batch->stride + i], oracle_value(oracle, rig->model->weights, batch, c, i),
                        rounding * size);
            ASSERT_NEAR(results->jv[row], oracle_slope(oracle, results->direction, batch, c, i),
                        fmax(10 * rounding, 1e-8) * size);
        }
    oracle_destroy(oracle);
}

static void check_program(const char *text, PdecPrecision precision, PdecIsa isa, uint64_t seed, size_t points) {
    const unsigned failures = CU_get_number_of_failures();
    const double rounding = precision == PDEC_F32 ? 2e-5 : 1e-13;
    PdecArena *arena = pdec_arena_create();
    Rig rig = rig_create(text, precision, isa, seed);
    PdecBatch *batch = rig_points(&rig, 0, points, seed);
    const Results results = run_kernels(&rig, batch, arena);
    check_products(&results, rounding);
    check_against_oracle(&rig, &results, rounding);
    if (CU_get_number_of_failures() > failures)
        fprintf(stderr, "seed %zu, %s, %s:\n%s\n", (size_t)seed, pdec_isa_name(isa), precision ? "f32" : "f64", text);
    pdec_batch_destroy(batch);
    rig_destroy(&rig);
    pdec_arena_destroy(arena);
}

static void random_programs_match_the_oracle(void) {
    const char *wanted = getenv("PDEC_PROGRAMS");
    for (uint64_t seed = 0, isa = 0; seed < (wanted ? strtoull(wanted, nullptr, 10) : PROGRAMS); seed++) {
        do
            isa = (isa + 1) % PDEC_ISA_COUNT;
        while (!pdec_isa_runs_here((PdecIsa)isa));
        char *text = generate_program(seed);
        check_program(text, seed % 4 == 3 ? PDEC_F32 : PDEC_F64, (PdecIsa)isa, seed, 1 + seed * 7 % 90);
        free(text);
    }
}

/* Widths that leave spare outputs or need padded rows, and batches so long that f32 sums are drained on the way. */
static void wide_layers_and_long_batches_match_the_oracle(void) {
    const char *wide = "space x in [0, 1] network u(x) = mlp(layers = [50, 37, 64, 2]) equation u_xx + u*u_x = 1";
    const char *uncached = "space x in [0, 1] network u(x) = mlp(layers = [190, 185]) equation u_x = u";
    const char *narrow = "space x in [0, 1] network u(x) = mlp(layers = [3, 18]) equation u_x = u";
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        for (PdecPrecision precision = PDEC_F64; precision <= PDEC_F32 && pdec_isa_runs_here(isa); precision++)
            check_program(wide, precision, isa, 1, 70);
    check_program(uncached, PDEC_F64, pdec_isa_of_host(), 2, 101);
    check_program(narrow, PDEC_F32, pdec_isa_of_host(), 3, 9001);
}

/* Whichever thread takes a part of the points, and however many there are. */
static void threads_give_the_same_gradient(void) {
    const int most = omp_get_max_threads();
    Rig rig = rig_create("space x in [0, 1] network u(x) = mlp(layers = [5, 4]) equation u_x = u", PDEC_F64,
                         pdec_isa_of_host(), 5);
    PdecBatch *batch = rig_points(&rig, 0, 30011, 5);
    PdecArena *arena = pdec_arena_create();
    for (int threads = 1; threads <= 3; threads++) {
        omp_set_num_threads(threads);
        const Results first = run_kernels(&rig, batch, arena), again = run_kernels(&rig, batch, arena);
        check_products(&first, 1e-13);
        for (size_t p = 0; p < first.parameters; p++)
            CU_ASSERT_EQUAL(first.jtv[p], again.jtv[p]);
    }
    omp_set_num_threads(most);
    pdec_arena_destroy(arena);
    pdec_batch_destroy(batch);
    rig_destroy(&rig);
}

/* Also for activations that have no short rule. */
static void high_orders_match_the_oracle(void) {
    const char *const activations[] = {"tanh", "sin", "gelu", "softplus", "root", "kinked"};
    for (size_t i = 0; i < PDEC_LENGTH(activations); i++) {
        char *text = pdec_format("space x in [0, 3], y in [0, 4]\nlet root(s) = (2 + s^2)^0.3\n"
                                 "let kinked(s) = if(s > 0, s/(1 + s), exp(s) - 1) + max(s, 0.2)^3\n"
                                 "network u(x, y) = mlp(layers = [2, 2], activation = %s%s)\n"
                                 "equation u_xxxxxx + x*u_xxxyy = u*u_y",
                                 activations[i], i % 2 ? ", gates = [x]" : "");
        check_program(text, PDEC_F64, pdec_isa_of_host(), i, 13);
        free(text);
    }
}

static void quotients_of_sums_match_the_oracle(void) {
    const struct {
        const char *equation, *options;
        size_t streams;
    } cases[] = {{"diff(u_xx + u_yy, x, x) + diff(u_xx + u_yy, y, y) = u*v", "tanh", 9},
                 {"laplacian(laplacian(u)) + x*u_xyz = v^2", "sin", 14},
                 {"[u_xxxx + (1 + x*y)*u_xxyy + u_yyyy + u_z, v_xxxx + (1 + x*y)*v_xxyy + v_yyyy + v_z] = [u*u_xx, 0]",
                  "gelu", 9},
                 {"u_xxx + y*u_xyy + u_xzz + u_yyy + u_yzz + u_zzz + u_xyz = v_xy^2", "swish, gates = [x, z]", 9},
                 {"u_xxxx + u_xxyy + u_yyyy = v_xxx^2 + v_yyy^2", "tanh", 11}};
    for (size_t i = 0; i < PDEC_LENGTH(cases); i++) {
        char *text = pdec_format("space x in [0, 3], y in [0, 4], z in [1, 3]\n"
                                 "network [u, v](x, y, z) = mlp(layers = [3, 2], activation = %s)\nequation %s",
                                 cases[i].options, cases[i].equation);
        Rig rig = rig_create(text, PDEC_F64, pdec_isa_of_host(), 0);
        const PdecProgram *program = rig.compiled->program;
        CU_ASSERT_EQUAL(program->kernels[program->terms[0].kernel].sites[0].streams, cases[i].streams);
        rig_destroy(&rig);
        check_program(text, PDEC_F64, pdec_isa_of_host(), i, 13);
        free(text);
    }
}

/* The oracle has no quadrature, so here the engine's own values are differenced. */
static void integrals_over_places_are_differentiated(void) {
    Rig rig = rig_create("space x in [0, 1] time t in [0, 1] network u(x, t) = mlp(layers = [4])\n"
                         "minimize (integral(u^2 over domain) - 1)^2",
                         PDEC_F64, pdec_isa_of_host(), 4);
    const PdecTerm *term = &rig.compiled->program->terms[0];
    PdecSource *source =
        pdec_source_create(rig.instance, term->place, term->kernel, &(PdecDiagnostics){.stream = stderr});
    PdecBatch *batch = pdec_source_draw(source, (PdecDraw){.key = 1, .count = 5, .nodes = 7});
    PdecArena *arena = pdec_arena_create();
    const Results here = run_kernels(&rig, batch, arena);
    const double step = 1e-7;
    check_products(&here, 1e-13);
    for (size_t p = 0; p < here.parameters; p++)
        rig.model->weights[p] += step * here.direction[p];
    pdec_engine_load(rig.engine, rig.model);
    const Results ahead = run_kernels(&rig, batch, arena);
    for (size_t i = 0; i < batch->count; i++) {
        CU_ASSERT(fabs(here.jv[i]) > 1e-4);
        ASSERT_NEAR(here.jv[i], (ahead.values[i] - here.values[i]) / step, 1e-6);
    }
    pdec_arena_destroy(arena);
    pdec_batch_destroy(batch);
    pdec_source_destroy(source);
    rig_destroy(&rig);
}

SUITE(TEST(random_programs_match_the_oracle), TEST(wide_layers_and_long_batches_match_the_oracle),
      TEST(threads_give_the_same_gradient), TEST(high_orders_match_the_oracle),
      TEST(quotients_of_sums_match_the_oracle), TEST(integrals_over_places_are_differentiated))
