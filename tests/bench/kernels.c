/* The loss-and-gradient kernel across shapes and instruction sets, as a share of the machine's peak, and its memory. */
#include "base/clock.h"
#include "base/memory.h"
#include "rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

typedef struct {
    size_t width, depth, points;
    const char *activation, *equation;
} Case;

static void weigh_squares(const void *context, const PdecTile *tile) {
    (void)context;
    memcpy(tile->adjoints, tile->values, tile->count * sizeof(double));
}

static Rig rig_of(Case shape, PdecPrecision precision, PdecIsa isa) {
    char layers[128] = "";
    for (size_t l = 0, at = 0; l < shape.depth; l++)
        at += (size_t)snprintf(layers + at, sizeof layers - at, "%s%zu", l ? ", " : "", shape.width);
    char *text =
        pdec_format("space x in [0, 1], y in [0, 1] network u(x, y) = mlp(layers = [%s], activation = %s) equation %s",
                    layers, shape.activation, shape.equation);
    const Rig rig = rig_create(text, precision, isa, 0);
    free(text);
    return rig;
}

/* The product on a block that stays in the first cache, on every thread: nothing that we run can be faster. */
static double measure_peak(const PdecAlgebra *algebra, size_t vector_bytes) {
    const size_t rows = 24, depth = 128, vectors = 3, repeats = 2000, stride = vectors * vector_bytes;
    double peak = 0;
    for (size_t round = 0; round < 20; round++) {
        double rate = 0;
#pragma omp parallel reduction(+ : rate)
        {
            char *memory = pdec_allocate(rows + depth, stride);
            const double start = pdec_clock();
            for (size_t i = 0; i < repeats; i++)
                algebra->product(memory, stride, memory + rows * stride, 0, memory + rows * stride, stride, rows, depth,
                                 vectors, false);
            rate += (double)(2 * repeats * rows * depth * vectors * algebra->lanes) / (pdec_clock() - start);
            free(memory);
        }
        peak = fmax(peak, rate);
    }
    return peak;
}

static double time_gradient(const Rig *rig, const PdecBatch *batch) {
    double *gradient = PDEC_NEW(double, rig->model->parameter_count), best = INFINITY, spent = 0;
    for (size_t round = 0; round < 2 || spent < 0.2; round++) {
        const double start = pdec_clock();
        pdec_engine_load(rig->engine, rig->model);
        pdec_engine_gradient(rig->engine, batch, weigh_squares, NULL, NULL, 0, gradient);
        best = fmin(best, pdec_clock() - start);
        spent += pdec_clock() - start;
    }
    free(gradient);
    return best;
}

static void measure(Case shape, PdecPrecision precision, PdecIsa isa) {
    Rig rig = rig_of(shape, precision, isa);
    PdecBatch *batch = rig_points(&rig, 0, shape.points, 0);
    const PdecAlgebra *algebra = &rig.compiled->code->layers;
    const double seconds = time_gradient(&rig, batch);
    const double rate = 3 * (double)shape.points * pdec_engine_flops(rig.engine, batch->kernel) / seconds;
    const double peak =
        measure_peak(algebra, algebra->lanes * (precision == PDEC_F32 ? sizeof(float) : sizeof(double)));
    printf("%-7s %s %4zu x %-2zu %-9s %8zu points %9.3f ms %6.1f GFLOP/s %3.0f%% of peak  %s\n", pdec_isa_name(isa),
           precision == PDEC_F32 ? "f32" : "f64", shape.width, shape.depth, shape.activation, shape.points,
           1e3 * seconds, rate / 1e9, 100 * rate / peak, shape.equation);
    pdec_batch_destroy(batch);
    rig_destroy(&rig);
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static void measure_memory(Case shape) {
    Rig rig = rig_of(shape, PDEC_F64, pdec_isa_of_host());
    PdecBatch *batch = rig_points(&rig, 0, shape.points, 0);
    const double before = peak_megabytes(), seconds = time_gradient(&rig, batch);
    printf("a gradient over %zu points: %.2f s, and %.1f MB beyond the points\n", shape.points, seconds,
           peak_megabytes() - before);
    pdec_batch_destroy(batch);
    rig_destroy(&rig);
}

int main(void) {
    const char *burgers = "u_y + u*u_x = 0.01*u_xx";
    const Case cases[] = {
        {8, 2, 8192, "tanh", burgers},  {20, 8, 8192, "tanh", burgers},         {32, 4, 8192, "tanh", burgers},
        {64, 4, 8192, "tanh", burgers}, {512, 3, 2048, "tanh", burgers},        {64, 12, 64, "tanh", burgers},
        {64, 4, 8192, "sin", burgers},  {64, 4, 8192, "swish", burgers},        {64, 4, 8192, "gelu", burgers},
        {64, 4, 8192, "tanh", "u = x"}, {64, 4, 8192, "tanh", "u_xxxxxx = u_y"}};
    measure_memory((Case){50, 4, 1000000, "tanh", burgers});
    for (PdecPrecision precision = PDEC_F64; precision <= PDEC_F32; precision++) {
        for (size_t i = 0; i < PDEC_LENGTH(cases); i++)
            measure(cases[i], precision, pdec_isa_of_host());
        for (PdecIsa isa = pdec_isa_of_host() + 1; isa < PDEC_ISA_COUNT; isa++)
            if (pdec_isa_runs_here(isa))
                measure(cases[3], precision, isa);
    }
    return 0;
}
