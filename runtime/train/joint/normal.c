#include "train/joint/normal.h"

#include "base/memory.h"
#include "kernel/gram.h"
#include "train/joint/cholesky.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

enum {
    PANEL_ROWS = 512,
    MOST_WHOLE_ENTRIES = 2 << 20, /* of a J that stays in the last cache, where reading it beats a kernel */
    TRANSPOSE_BLOCK = 64,
    MOST_SHARP_ORDER = 4096 /* four matrices of this order take 540 MB */
};

/* Halfway, on a logarithmic scale, between the largest eigenvalues and the least damping. */
constexpr double BASIS_DAMPING = 1e-11;

typedef struct {
    double *numbers;
    size_t capacity;
} Buffer;

struct PdecNormal {
    const PdecSystem *system;
    Buffer mobility;
    size_t rows, parameters;
    bool is_factored;
    bool is_wide; /* there are fewer rows than parameters */
    size_t order, stride;
    double damping;
    Buffer gram, factor;
    Buffer panel; /* [parameter][row] */
    size_t panel_stride, panel_rows;
    bool is_whole; /* the panel still holds all of this rank's rows, times the mobilities */
    /* Once sharpened, the Gram matrix is in the basis of a first factor B, where the damping multiplies B⁻¹ B⁻ᵀ. */
    bool is_sharp;
    Buffer basis, metric;
    Buffer jacobian; /* [row][parameter], where J is wide */
    size_t *slots;   /* of J's rows */
    size_t row_count;
};

static void reserve(Buffer *buffer, size_t count) {
    if (count <= buffer->capacity && buffer->numbers)
        return;
    free(buffer->numbers);
    buffer->capacity = count + count / 8;
    buffer->numbers = PDEC_NEW(double, buffer->capacity);
}

PdecNormal *pdec_normal_create(void) {
    return PDEC_NEW(PdecNormal, 1);
}

void pdec_normal_destroy(PdecNormal *normal) {
    free(normal->mobility.numbers);
    free(normal->basis.numbers);
    free(normal->metric.numbers);
    free(normal->gram.numbers);
    free(normal->factor.numbers);
    free(normal->panel.numbers);
    free(normal->jacobian.numbers);
    free(normal->slots);
    free(normal);
}

/* The equations are solved for each parameter over its mobility. */
static void mobilise(const PdecNormal *normal, double *numbers, size_t stride, size_t count) {
    for (size_t p = 0; p < normal->parameters; p++)
        for (size_t i = 0; normal->mobility.numbers[p] != 1 && i < count; i++)
            numbers[p * stride + i] *= normal->mobility.numbers[p];
}

static void transpose_panel(const PdecNormal *normal, double *to) {
#pragma omp parallel for schedule(static)
    for (size_t first = 0; first < normal->parameters; first += TRANSPOSE_BLOCK)
        for (size_t r = 0; r < normal->panel_rows; r++)
            for (size_t p = first; p < pdec_min(first + TRANSPOSE_BLOCK, normal->parameters); p++)
                to[r * normal->parameters + p] = normal->panel.numbers[p * normal->panel_stride + r];
}

static void flush_panel(PdecNormal *normal) {
    if (normal->panel_rows == 0)
        return;
    mobilise(normal, normal->panel.numbers, normal->panel_stride, normal->panel_rows);
    if (normal->is_sharp)
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (blasint)normal->order,
                    (blasint)normal->panel_rows, 1, normal->basis.numbers, (blasint)normal->stride,
                    normal->panel.numbers, (blasint)normal->panel_stride);
    if (normal->is_wide)
        transpose_panel(normal,
                        normal->jacobian.numbers + (normal->row_count - normal->panel_rows) * normal->parameters);
    else
        pdec_gram_add(normal->system->instance->code, normal->order, normal->panel_rows, 1, normal->panel.numbers,
                      normal->panel_stride, normal->gram.numbers, normal->stride);
    normal->panel_rows = 0;
}

/* Appends the active rows of a range of a block's points to the panel. `kept` is scratch. */
static void add_rows(PdecNormal *normal, const PdecBlock *block, size_t first, size_t count, size_t *kept) {
    const PdecSystem *system = normal->system;
    size_t kept_count = 0;
    for (size_t r = 0; r < block->rows; r++)
        for (size_t i = 0, slot = block->first + r * block->batch->stride + first; i < count; i++, slot++)
            if (system->active[slot] != 0) {
                kept[kept_count++] = r * count + i;
                normal->slots[normal->row_count++] = slot;
            }
    if (kept_count == 0)
        return;
    double *rows = normal->panel.numbers + normal->panel_rows;
    const PdecBlockContext context = {system, block};
    pdec_engine_jacobian(system->engine, block->batch, pdec_block_rows(&context, first, count), rows,
                         normal->panel_stride);
    for (size_t p = 0; kept_count < block->rows * count && p < normal->parameters; p++)
        for (size_t k = 0; k < kept_count; k++)
            rows[p * normal->panel_stride + k] = rows[p * normal->panel_stride + kept[k]];
    normal->panel_rows += kept_count;
}

/* A panel counts as full once it has no room for this many more rows of a block. */
static size_t least_room(const PdecBlock *block) {
    return 2 * PDEC_MAX_LANES * block->rows;
}

static size_t panel_capacity(const PdecNormal *normal) {
    const PdecSystem *system = normal->system;
    size_t room = 0;
    for (size_t b = 0; b < system->block_count; b++)
        room = pdec_max(room, least_room(&system->blocks[b]));
    return pdec_round_up(normal->is_whole ? system->slot_count + room : pdec_max(PANEL_ROWS, room), PDEC_MAX_LANES);
}

/* The rows of this rank's points. */
static void add_blocks(PdecNormal *normal) {
    const PdecSystem *system = normal->system;
    const size_t capacity = panel_capacity(normal);
    normal->panel_stride = capacity + PDEC_ALIGNMENT / sizeof(double); /* a power of two would thrash the cache */
    reserve(&normal->panel, normal->parameters * normal->panel_stride);
    size_t *kept = PDEC_NEW(size_t, capacity);
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        const PdecShare own = pdec_ranks_share(system->instance->ranks, block->batch->count);
        for (size_t first = own.first; block->rows && first < own.end;) {
            if (capacity - normal->panel_rows < least_room(block))
                flush_panel(normal);
            const size_t room = (capacity - normal->panel_rows) / block->rows / PDEC_MAX_LANES * PDEC_MAX_LANES;
            const size_t count = pdec_min(room, own.end - first);
            add_rows(normal, block, first, count, kept);
            first += count;
        }
    }
    flush_panel(normal);
    free(kept);
}

/* Every rank gets all rows, and multiplies its share of their columns. */
static void multiply_wide(PdecNormal *normal) {
    const PdecInstance *instance = normal->system->instance;
    pdec_ranks_concatenate(instance->ranks, normal->jacobian.numbers, normal->row_count,
                           normal->parameters * sizeof(double));
    normal->row_count = pdec_ranks_concatenate(instance->ranks, normal->slots, normal->row_count, sizeof(size_t));
    const PdecShare own = pdec_ranks_share(instance->ranks, normal->parameters);
    for (size_t first = own.first; first < own.end; first += PANEL_ROWS)
        pdec_gram_add(instance->code, normal->order, pdec_min(PANEL_ROWS, own.end - first), 1,
                      normal->jacobian.numbers + first, normal->parameters, normal->gram.numbers, normal->stride);
}

static void gather_gram(PdecNormal *normal) {
    normal->is_whole =
        !normal->is_wide && !normal->is_sharp && normal->system->slot_count * normal->parameters <= MOST_WHOLE_ENTRIES;
    normal->row_count = 0;
    memset(normal->gram.numbers, 0, normal->order * normal->stride * sizeof(double));
    add_blocks(normal);
    if (normal->is_wide && normal->order)
        multiply_wide(normal);
    pdec_ranks_sum_lower(normal->system->instance->ranks, normal->gram.numbers, normal->order, normal->order,
                         normal->stride);
}

void pdec_normal_form(PdecNormal *normal, const PdecSystem *system, size_t parameters, const double *mobility) {
    normal->system = system;
    normal->is_factored = normal->is_sharp = false;
    reserve(&normal->mobility, parameters);
    memcpy(normal->mobility.numbers, mobility, parameters * sizeof(double));
    normal->rows = system->row_count;
    normal->parameters = parameters;
    normal->is_wide = system->row_count < parameters;
    normal->order = pdec_min(system->row_count, parameters);
    normal->stride = pdec_round_up(normal->order, PDEC_MAX_LANES) | PDEC_MAX_LANES; /* an odd multiple, as above */

    normal->slots = pdec_reallocate(normal->slots, system->row_count + 1, sizeof(size_t));
    reserve(&normal->gram, normal->order * normal->stride);
    reserve(&normal->factor, normal->order * normal->stride);
    reserve(&normal->jacobian, normal->is_wide ? normal->order * parameters : 0);
    gather_gram(normal);
}

bool pdec_normal_sharpen(PdecNormal *normal) {
    if (normal->is_wide || normal->is_sharp || normal->order > MOST_SHARP_ORDER ||
        !pdec_normal_factor(normal, BASIS_DAMPING))
        return false;
    const size_t size = normal->order * normal->stride;
    reserve(&normal->basis, size);
    reserve(&normal->metric, size);
    memcpy(normal->basis.numbers, normal->factor.numbers, size * sizeof(double));
    pdec_cholesky_invert(normal->basis.numbers, normal->order, normal->stride, normal->factor.numbers);
    memset(normal->metric.numbers, 0, size * sizeof(double));
    pdec_gram_add(normal->system->instance->code, normal->order, normal->order, 1, normal->factor.numbers,
                  normal->stride, normal->metric.numbers, normal->stride);
    normal->is_sharp = true;
    normal->is_factored = false;
    gather_gram(normal);
    return true;
}

bool pdec_normal_factor(PdecNormal *normal, double damping) {
    normal->damping = damping;
    for (size_t i = 0; i < normal->order; i++) {
        double *row = normal->factor.numbers + i * normal->stride;
        memcpy(row, normal->gram.numbers + i * normal->stride, (i + 1) * sizeof(double));
        memset(row + i + 1, 0, pdec_min(PDEC_MAX_LANES, normal->stride - i - 1) * sizeof(double));
        if (normal->is_sharp)
            cblas_daxpy((blasint)i + 1, damping, normal->metric.numbers + i * normal->stride, 1, row, 1);
        else
            row[i] += damping;
    }
    const PdecInstance *instance = normal->system->instance;
    normal->is_factored =
        pdec_cholesky_factor(instance->code, instance->ranks, normal->factor.numbers, normal->order, normal->stride);
    return normal->is_factored;
}

static void solve_forward(const PdecNormal *normal, double *vector) {
    if (normal->is_sharp)
        pdec_cholesky_forward(normal->basis.numbers, normal->order, normal->stride, vector);
    pdec_cholesky_forward(normal->factor.numbers, normal->order, normal->stride, vector);
}

static void solve_backward(const PdecNormal *normal, double *vector) {
    pdec_cholesky_backward(normal->factor.numbers, normal->order, normal->stride, vector);
    if (normal->is_sharp)
        pdec_cholesky_backward(normal->basis.numbers, normal->order, normal->stride, vector);
}

/* The residual of each of J's rows. */
static double *row_residuals(const PdecNormal *normal, const double *residuals) {
    double *picked = PDEC_NEW(double, normal->row_count);
    for (size_t r = 0; r < normal->row_count; r++)
        picked[r] = residuals[normal->slots[r]];
    return picked;
}

/* By Woodbury's identity the step is s - Jᵀ (J Jᵀ + damping)⁻¹ (residuals + J s), where s = -gradient / damping. */
static void solve_wide(const PdecNormal *normal, const double *residuals, double *step) {
    const blasint rows = (blasint)normal->order, columns = (blasint)normal->parameters;
    double *multipliers = row_residuals(normal, residuals);
    mobilise(normal, step, 1, 1);
    cblas_dscal(columns, -1 / normal->damping, step, 1);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, rows, columns, 1, normal->jacobian.numbers, columns, step, 1, 1,
                multipliers, 1);
    solve_forward(normal, multipliers);
    solve_backward(normal, multipliers);
    cblas_dgemv(CblasRowMajor, CblasTrans, rows, columns, -1, normal->jacobian.numbers, columns, multipliers, 1, 1,
                step, 1);
    free(multipliers);
}

static void solve_tall(const PdecNormal *normal, double *step) {
    mobilise(normal, step, 1, 1);
    solve_forward(normal, step);
    solve_backward(normal, step);
    cblas_dscal((blasint)normal->parameters, -1, step, 1);
}

/* A parameter that cannot move gets nothing. */
static void add_transposed_panel(const PdecNormal *normal, const double *residuals, double *gradient) {
    double *product = PDEC_NEW(double, normal->parameters), *picked = row_residuals(normal, residuals);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, (blasint)normal->parameters, (blasint)normal->row_count, 1,
                normal->panel.numbers, (blasint)normal->panel_stride, picked, 1, 1, product, 1);
    pdec_ranks_sum(normal->system->instance->ranks, product, normal->parameters);
    for (size_t p = 0; p < normal->parameters; p++)
        gradient[p] += normal->mobility.numbers[p] > 0 ? product[p] / normal->mobility.numbers[p] : 0;
    free(picked);
    free(product);
}

void pdec_normal_solve(const PdecNormal *normal, const double *residuals, double *gradient, double *step) {
    memcpy(step, gradient, normal->parameters * sizeof(double));
    if (normal->is_whole)
        add_transposed_panel(normal, residuals, gradient);
    else
        pdec_system_add_transposed(normal->system, residuals, gradient);
    if (normal->is_wide)
        solve_wide(normal, residuals, step);
    else
        solve_tall(normal, memcpy(step, gradient, normal->parameters * sizeof(double)));
    mobilise(normal, step, 1, 1);
}

bool pdec_normal_colour(const PdecNormal *normal, double *step) {
    if (normal->is_wide || !normal->is_factored)
        return false;
    solve_backward(normal, step);
    mobilise(normal, step, 1, 1);
    return true;
}

double pdec_normal_bytes(size_t rows, size_t parameters) {
    const double order = (double)pdec_min(rows, parameters), stored = PANEL_ROWS + (rows < parameters ? order : 0);
    return sizeof(double) * (2 * order * order + stored * (double)parameters);
}

double pdec_normal_work(const PdecNormal *normal) {
    const double order = (double)normal->order, depth = (double)pdec_max(normal->rows, normal->parameters);
    return order * order * (normal->is_sharp ? 3 * depth + 2 * order : depth + order / 3);
}
