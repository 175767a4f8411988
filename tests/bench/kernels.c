/* The kernels across shapes, equations and instruction sets, as a share of the machine's peak, and their memory.
 * Arguments pick the cases whose names contain one of them. */
#include "base/clock.h"
#include "base/memory.h"
#include "rig.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    PANEL_ROWS = 512, /* as in a joint step */
    PANEL_STRIDE = PANEL_ROWS + 8,
    PASSES = 5, /* over all cases, since a shared core is slow for seconds at a time */
    PRECISIONS = PDEC_F32 + 1
};

constexpr double timing_seconds = 0.1;

typedef struct {
    const char *name;
    size_t width, depth, points;
    const char *options, *equation;
} Case;

static const char burgers[] = "u_y + u*u_x = 0.01*u_xx", poisson[] = "laplacian(u) = 1", tanh_units[] = "tanh";

static const Case gradient_cases[] = {
    {"width", 8, 4, 8192, tanh_units, burgers},
    {"width", 20, 4, 8192, tanh_units, burgers},
    {"width", 32, 4, 8192, tanh_units, burgers},
    {"width", 50, 4, 8192, tanh_units, burgers},
    {"width", 64, 4, 8192, tanh_units, burgers},
    {"width", 128, 4, 2048, tanh_units, burgers},
    {"width", 512, 4, 1024, tanh_units, burgers},
    {"depth", 64, 1, 8192, tanh_units, burgers},
    {"depth", 64, 2, 8192, tanh_units, burgers},
    {"depth", 64, 12, 2048, tanh_units, burgers},
    {"few points", 64, 12, 64, tanh_units, burgers},
    {"order 0", 64, 4, 8192, tanh_units, "u = x"},
    {"order 1", 64, 4, 8192, tanh_units, "u_x = u"},
    {"order 3", 64, 4, 4096, tanh_units, "u_y + u*u_x = u_xxx"},
    {"order 4", 64, 4, 2048, tanh_units, "laplacian(laplacian(u)) = 1"},
    {"order 4", 32, 3, 4096, tanh_units, "laplacian(laplacian(u)) = 1"},
    {"order 6", 64, 4, 2048, tanh_units, "u_xxxxxx = u_y"},
    {"sin", 64, 4, 4096, "sin", burgers},
    {"sigmoid", 64, 4, 4096, "sigmoid", burgers},
    {"softplus", 64, 4, 4096, "softplus", burgers},
    {"swish", 64, 4, 4096, "swish", burgers},
    {"gelu", 64, 4, 4096, "gelu", burgers},
    {"gates", 64, 4, 4096, "swish, gates = [x, y]", burgers},
    {"fourier", 64, 4, 4096, "tanh, fourier = 32", burgers},
    {"three sites", 64, 4, 2048, tanh_units, "u_y = u_xx + u(x/2, y) + u_x(0.5, y)"},
    {"integral", 64, 4, 1024, tanh_units, "u_x = integral(exp(s - x)*u(s, y), s, 0, x, nodes = 16)"}};

/* What the default method trains. */
static const Case joint_cases[] = {
    {"joint tanh", 8, 2, 8192, tanh_units, burgers},  {"joint tanh", 13, 3, 8192, tanh_units, poisson},
    {"joint tanh", 16, 4, 8192, tanh_units, burgers}, {"joint tanh", 25, 2, 8192, tanh_units, poisson},
    {"joint sin", 16, 4, 8192, "sin", poisson},       {"joint sin", 300, 1, 8192, "sin", poisson}};

/* ---- One call ---- */

typedef struct {
    Rig rig;
    PdecBatch *batch;
    double *results;
} Subject;

typedef void Call(const Subject *subject);

static Subject subject_create(Case shape, PdecPrecision precision, PdecIsa isa, size_t results_per_weight) {
    char layers[128] = "";
    for (size_t l = 0, at = 0; l < shape.depth; l++)
        at += (size_t)snprintf(layers + at, sizeof layers - at, "%s%zu", l ? ", " : "", shape.width);
    char *text =
        pdec_format("space x in [0, 1], y in [0, 1] network u(x, y) = mlp(layers = [%s], activation = %s) equation %s",
                    layers, shape.options, shape.equation);
    Subject subject = {.rig = rig_create(text, precision, isa, 0)};
    subject.batch = rig_points(&subject.rig, 0, shape.points, 0);
    subject.results = PDEC_NEW(double, subject.rig.model->parameter_count *results_per_weight);
    free(text);
    return subject;
}

static void subject_destroy(Subject *subject) {
    free(subject->results);
    pdec_batch_destroy(subject->batch);
    rig_destroy(&subject->rig);
}

static void weigh_squares(const void *, const PdecTile *tile) {
    memcpy(tile->adjoints, tile->values, tile->count * sizeof(double));
}

static void call_gradient(const Subject *subject) {
    pdec_engine_load(subject->rig.engine, subject->rig.model);
    pdec_engine_gradient(subject->rig.engine, subject->batch, weigh_squares, nullptr, nullptr, 0, subject->results);
}

static void call_values(const Subject *subject) {
    pdec_engine_values(subject->rig.engine, subject->batch, subject->results);
}

static void call_lengths(const Subject *subject) {
    const PdecRows rows = {.count = subject->batch->count, .rows = 1};
    pdec_engine_row_lengths(subject->rig.engine, subject->batch, rows, subject->results);
}

static void call_jacobian(const Subject *subject) {
    for (size_t first = 0; first < subject->batch->count; first += PANEL_ROWS)
        pdec_engine_jacobian(subject->rig.engine, subject->batch, (PdecRows){first, PANEL_ROWS, .rows = 1},
                             subject->results, PANEL_STRIDE);
}

static double least_seconds(Call *call, const Subject *subject) {
    double best = INFINITY;
    const double begun = pdec_clock();
    for (size_t round = 0; round < 2 || pdec_clock() < begun + timing_seconds; round++) {
        const double start = pdec_clock();
        call(subject);
        best = fmin(best, pdec_clock() - start);
    }
    return best;
}

/* ---- Against the peak ---- */

/* One long product that reads the same few lines over and over, on every thread: nothing but multiplying and adding. */
static double measure_peak(const PdecAlgebra *algebra) {
    const size_t rows = 24, depth = 1024, vectors = 3, repeats = 100, stride = vectors * PDEC_ALIGNMENT;
    double best = INFINITY;
    for (size_t round = 0; round < 10; round++) {
        const double start = pdec_clock();
#pragma omp parallel
        {
            char *sums = pdec_allocate(rows, stride);
            double *zeros = PDEC_NEW(double, depth);
            for (size_t i = 0; i < repeats; i++)
                algebra->product(sums, stride, zeros, 0, zeros, 0, rows, depth, vectors, false);
            free(zeros);
            free(sums);
        }
        best = fmin(best, pdec_clock() - start);
    }
    return omp_get_max_threads() * (double)(2 * repeats * rows * depth * vectors * algebra->lanes) / best;
}

/* Of the layers' products alone. No adjoint goes back into the features, or into a frozen layer. */
static double gradient_flops(const Subject *subject) {
    const PdecModel *model = subject->rig.model;
    double products = 0;
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++) {
        products += (layer->is_frozen ? 1 : 2) * (double)pdec_layer_size(model->program, layer);
        products += layer->is_first || layer[-1].is_frozen ? 0 : (double)(layer->inputs * layer->outputs);
    }
    const double forward = pdec_engine_flops(subject->rig.engine, subject->batch->kernel);
    return forward * products / (double)model->weight_count * (double)subject->batch->count;
}

/* The least times so far, on one thread and on all. */
typedef struct {
    double flops, alone, seconds;
} Timing;

typedef struct {
    Case shape;
    PdecIsa isa;
    Timing timings[PRECISIONS];
} Entry;

static void time_gradient(Entry *entry, PdecPrecision precision, double *peak) {
    Subject subject = subject_create(entry->shape, precision, entry->isa, 1);
    Timing *timing = &entry->timings[precision];
    if (timing->flops == 0)
        *timing = (Timing){gradient_flops(&subject), INFINITY, INFINITY};
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    timing->alone = fmin(timing->alone, least_seconds(call_gradient, &subject));
    omp_set_num_threads(threads);
    timing->seconds = fmin(timing->seconds, least_seconds(call_gradient, &subject));
    *peak = fmax(*peak, measure_peak(&subject.rig.compiled->code->layers));
    subject_destroy(&subject);
}

/* ---- Tables ---- */

static bool is_picked(const char *name, char *const *words) {
    bool is_named = !*words;
    for (; *words; words++)
        is_named |= strstr(name, *words) != nullptr;
    return is_named;
}

static void print_case(Case shape) {
    printf("%-11s %3zu x %-2zu %7zu points", shape.name, shape.width, shape.depth, shape.points);
}

static void print_entry(const Entry *entry, const double *peaks) {
    print_case(entry->shape);
    for (PdecPrecision precision = PDEC_F64; precision <= PDEC_F32; precision++) {
        const Timing timing = entry->timings[precision];
        printf("   %s %8.3f ms %3.0f%% of %3.0f GFLOP/s %.2fx", precision == PDEC_F32 ? "f32" : "f64",
               1e3 * timing.seconds, 100 * timing.flops / timing.seconds / peaks[precision], peaks[precision] / 1e9,
               timing.alone / timing.seconds);
    }
    putchar('\n');
}

static void print_gradients(char *const *words) {
    Entry entries[PDEC_LENGTH(gradient_cases) + PDEC_ISA_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < PDEC_LENGTH(gradient_cases); i++)
        if (is_picked(gradient_cases[i].name, words))
            entries[count++] = (Entry){gradient_cases[i], .isa = pdec_isa_of_host()};
    for (PdecIsa isa = pdec_isa_of_host() + 1; isa < PDEC_ISA_COUNT; isa++)
        if (pdec_isa_runs_here(isa) && is_picked(pdec_isa_name(isa), words))
            entries[count++] = (Entry){{pdec_isa_name(isa), 64, 4, 4096, tanh_units, burgers}, .isa = isa};
    double peaks[PDEC_ISA_COUNT][PRECISIONS] = {};
    for (size_t pass = 0; pass < PASSES; pass++)
        for (Entry *entry = entries; entry < entries + count; entry++)
            for (PdecPrecision precision = PDEC_F64; precision <= PDEC_F32; precision++)
                time_gradient(entry, precision, &peaks[entry->isa][precision]);
    for (const Entry *entry = entries; entry < entries + count; entry++)
        print_entry(entry, peaks[entry->isa]);
}

static void print_joint_calls(Case shape) {
    Call *const calls[] = {call_values, call_gradient, call_jacobian, call_lengths};
    const char *const names[] = {"values", "gradient", "Jacobian", "row lengths"};
    Subject subject = subject_create(shape, PDEC_F64, pdec_isa_of_host(), PANEL_STRIDE);
    print_case(shape);
    for (size_t i = 0; i < PDEC_LENGTH(calls); i++)
        printf("   %s %4.0f ns", names[i], 1e9 * least_seconds(calls[i], &subject) / (double)shape.points);
    putchar('\n');
    subject_destroy(&subject);
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static void print_memory(Case shape) {
    Subject subject = subject_create(shape, PDEC_F64, pdec_isa_of_host(), 1);
    const double before = peak_megabytes(), seconds = least_seconds(call_gradient, &subject);
    print_case(shape);
    printf("   f64 %8.0f ms %3.0f%%, and %.1f MB beyond the points\n", 1e3 * seconds,
           100 * gradient_flops(&subject) / seconds / measure_peak(&subject.rig.compiled->code->layers),
           peak_megabytes() - before);
    subject_destroy(&subject);
}

int main(int argc, char **argv) {
    char *const *words = argv + (argc > 0);
    puts("A loss and its gradient: the time, its share of the peak, and the gain over one thread.");
    /* First, while the process's peak of memory is still its own. */
    const Case many = {"many points", 32, 4, 1000000, tanh_units, burgers};
    if (is_picked(many.name, words))
        print_memory(many);
    print_gradients(words);
    puts("The calls of a joint step, in f64: the time for each point.");
    for (size_t i = 0; i < PDEC_LENGTH(joint_cases); i++)
        if (is_picked(joint_cases[i].name, words))
            print_joint_calls(joint_cases[i]);
    return 0;
}
