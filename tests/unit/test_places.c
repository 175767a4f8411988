/* Measures, points and normals against exact ones. */
#include "base/memory.h"
#include "placed.h"
#include "points/domain.h"
#include "points/locus.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LINE "space x in [0, 1] network u(x) "
#define SQUARE "space x in [-1, 1], y in [-1, 1] network u(x, y) "
#define CUBE "space x in [-1, 1], y in [-1, 1], z in [-1, 1] network u(x, y, z) "
#define STRIP "space x in [0, 2] time t in [0, 3] network u(x, t) "
#define FILM "space x in [-1, 1], y in [-1, 1] time t in [0, 1] network u(x, y, t) "
#define FIVE "space a in [-1, 1], b in [-1, 1], c in [-1, 1], d in [-1, 1], e in [-1, 1] network u(a, b, c, d, e) "
#define HOLES SQUARE "let hole = (abs(x) - 0.6)^2 + (abs(y) - 0.6)^2 domain hole >= 0.2^2 "
#define RING "space x in [0, 2], y in [0, 2] network u(x, y) let r = sqrt(x^2 + y^2) domain 1 <= r <= 2 "
#define TRIANGLE "space x in [-1, 2], y in [-2, 2] network u(x, y) domain polygon([[-1, -2], [2, 0], [-1, 2]]) <= 0 "

typedef struct {
    const char *text;
    size_t dimension;
    double measure, tolerance;
} Case;

static Placed place(const char *text) {
    const Placed placed = placed_create(text, nullptr);
    if (!placed.source)
        fprintf(stderr, "\n%s\n%s", text, placed.messages);
    CU_ASSERT_PTR_NOT_NULL_FATAL(placed.source);
    return placed;
}

static double quadrature_total(const Placed *placed) {
    PdecLocus *locus =
        pdec_locus_create(placed->instance, &placed->compiled->program->places[placed->term->place], nullptr);
    const PdecPoints nodes = pdec_locus_quadrature(locus, 0);
    const double total = pdec_points_total(&nodes, 0);
    free(nodes.rows);
    pdec_locus_destroy(locus);
    return total;
}

static void check_cases(const Case *cases, size_t count) {
    for (const Case *at = cases; at < cases + count; at++) {
        Placed placed = place(at->text);
        const PdecExtent extent = pdec_source_extent(placed.source);
        assert_near((double)extent.dimension, (double)at->dimension, 0, at->text, __FILE__, __LINE__);
        assert_near(extent.measure / at->measure, 1, at->tolerance, at->text, __FILE__, __LINE__);
        assert_near(quadrature_total(&placed) / at->measure, 1, at->tolerance, at->text, __FILE__, __LINE__);
        PdecBatch *batch = pdec_source_draw(placed.source, (PdecDraw){.key = 1, .count = 300});
        assert_near((double)batch->count, extent.size ? (double)extent.size : 300, 0, at->text, __FILE__, __LINE__);
        bool inside[300];
        double coordinates[5 * 300], total = 0;
        for (size_t i = 0; i < placed.compiled->program->coordinate_count; i++)
            memcpy(coordinates + i * batch->count, pdec_batch_column(batch, i), batch->count * sizeof(double));
        pdec_domain_contains(placed.instance, (const bool[]){true, true, true, true, true}, coordinates, batch->count,
                             inside);
        for (size_t i = 0; i < batch->count; i++)
            total += inside[i] * batch->weights[i];
        assert_near(total, 1, 1e-12, at->text, __FILE__, __LINE__);
        pdec_batch_destroy(batch);
        placed_destroy(&placed);
    }
}

static void boxes_and_faces(void) {
    const Case cases[] = {
        {LINE "boundary u = 0", 0, 2, 0},
        {LINE "equation u = 0 where x = 0.3", 0, 1, 0},
        {STRIP "equation u = 0", 2, 6, 1e-13},
        {STRIP "boundary u = 0", 1, 6, 1e-13},
        {STRIP "initial u = 0 where x > 0.5", 1, 1.5, 1e-13},
        {STRIP "boundary u(0, t) = u(2, t)", 1, 3, 1e-13},
        {SQUARE "boundary u = 0 where y < 1", 1, 6, 1e-13},
        {SQUARE "boundary u = 0 where x = 1 boundary u = 1 otherwise", 1, 6, 1e-13},
        {SQUARE "boundary u = 0 where x = 1 and y = 1", 0, 1, 0},
        {SQUARE "boundary u = 0 where x = 0.5", 0, 2, 0},
        {SQUARE "boundary u = 0 where abs(x) < 1e-6", 1, 4e-6, 1e-9},
        {SQUARE "domain not (x > 0 and y > 0) boundary u = 0", 1, 8, 1e-13},
        {SQUARE "domain max(abs(x), abs(y)) >= 0.25 boundary u = 0", 1, 10, 1e-13},
        {SQUARE "domain y <= if(x < 0, 1, 0.5) boundary u = 0", 1, 8, 1e-13},
        {"space x in [0, 1] periodic, y in [0, 2] parameter k in [1, 4] network u(x, y, k) boundary u = 0", 2, 6,
         1e-13},
        {FIVE "boundary u = 0", 4, 160, 1e-12},
    };
    check_cases(cases, PDEC_LENGTH(cases));
}

static void curves_in_the_plane(void) {
    const Case cases[] = {
        {SQUARE "domain x^2 + y^2 <= 1 equation u = 0", 2, M_PI, 1e-8},
        {SQUARE "domain x^2 + y^2 <= 1 boundary u = 0", 1, 2 * M_PI, 1e-8},
        {SQUARE "domain x^2 + y^2 <= 1 boundary u = 0 where y > x", 1, M_PI, 1e-6},
        {SQUARE "domain x^2 + y^2 <= 1 boundary u = 0 where y = x", 0, 2, 0},
        {SQUARE "domain x^2 + y^2 <= 1 boundary u = 0 where sqrt(x^2 + y^2) = 1", 1, 2 * M_PI, 1e-8},
        {SQUARE "equation u = 0 where x^2 + y^2 = 0.25", 1, M_PI, 1e-8},
        {HOLES "equation u = 0", 2, 4 - 0.16 * M_PI, 1e-8},
        {HOLES "boundary u = 0 where hole = 0.2^2", 1, 1.6 * M_PI, 1e-8},
        {HOLES "boundary u = 0 where abs(x) = 1 or abs(y) = 1", 1, 8, 1e-12},
        {RING "boundary u = 0 where r = 2", 1, M_PI, 1e-8},
        {RING "boundary u = 0 where x = 0", 1, 1, 1e-12},
        {RING "boundary u = 0 where r = 1 and y = 0", 0, 1, 0},
        {TRIANGLE "equation u = 0", 2, 6, 1e-8},
        {TRIANGLE "boundary u = 0", 1, 4 + 2 * 3.605551275463989, 1e-6},
        {SQUARE "domain polygon([[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 0]]) >= 0 boundary u = 0 where x = 0", 1, 0.5,
         1e-6},
        {SQUARE "domain (x - 0.3)^2 + y^2 <= 0.25 or (x + 0.2)^2 + y^2 <= 0.25 boundary u = 0", 1, 4 * M_PI / 3, 1e-6},
        {SQUARE "let a = norm([x, y]), b = norm([x - 0.5, y]) domain min(a, b) <= 0.5 boundary u = 0 where a = 0.5 and "
                "b = 0.5",
         0, 2, 0},
        {SQUARE "domain (mod(x, 0.5) - 0.25)^2 + (mod(y, 0.5) - 0.25)^2 >= 0.01 boundary u = 0", 1, 8 + 3.2 * M_PI,
         1e-6},
        {SQUARE "domain y <= 0.1 * sin(20 * pi * x) equation u = 0", 2, 2, 1e-6},
        {SQUARE "domain norm([x, y]) <= 0.6 + 0.2 * cos(5 * atan2(y, x)) equation u = 0", 2, 0.38 * M_PI, 1e-6},
        {SQUARE "domain abs(x) + abs(y) <= 1 boundary u = 0", 1, 4 * M_SQRT2, 1e-6},
        {SQUARE "domain x^2 + y^2 <= 1 and 0 <= atan2(y, x) <= 2 boundary u = 0", 1, 4, 1e-6},
        {SQUARE "domain x^2 + y^2 <= 1 and atan2(y, x) >= -pi / 2 boundary u = 0", 1, 2 + 1.5 * M_PI, 1e-6},
        {SQUARE "domain norm([max(abs(x) - 0.5, 0), y]) <= 0.25 boundary u = 0", 1, 2 + M_PI / 2, 1e-5},
        {SQUARE "domain norm([max(abs(x) - 0.5, 0), max(abs(y) - 0.25, 0)]) + min(max(abs(x) - 0.5, abs(y) - 0.25), 0) "
                "<= 0 boundary u = 0",
         1, 3, 1e-5},
        {SQUARE "domain 2 * max(abs(x), abs(y)) <= 1 boundary u = 0", 1, 4, 1e-6},
        {SQUARE "domain y <= floor(2 * x + 0.5) / 4 boundary u = 0", 1, 7, 1e-6},
        {SQUARE "domain y <= sign(x) / 2 boundary u = 0", 1, 7, 1e-9},
        {SQUARE "domain 0 <= y <= sqrt(0.25 - x^2) equation u = 0", 2, M_PI / 8, 1e-5},
    };
    check_cases(cases, PDEC_LENGTH(cases));
}

static void small_things_and_odd_units(void) {
    const Case cases[] = {
        {SQUARE "let r = norm([x - 0.3, y]) domain r >= 1e-5 boundary u = 0 where r = 1e-5", 1, 2e-5 * M_PI, 1e-7},
        {SQUARE "domain (x - 0.3)^2 + y^2 <= 1e-10 equation u = 0", 2, 1e-10 * M_PI, 1e-5},
        {SQUARE "domain abs(y - x / 2) <= 1e-5 equation u = 0", 2, 4e-5, 1e-7},
        {SQUARE "domain (y - x / 2)^2 <= 1e-8 equation u = 0", 2, 4e-4, 1e-6},
        {"space x in [0, 2e-9], y in [0, 2e-9] network u(x, y) domain (x - 1e-9)^2 + (y - 1e-9)^2 <= 1e-18 boundary u "
         "= 0",
         1, 2e-9 * M_PI, 1e-8},
        {"space x in [5e5, 5e5 + 4], y in [4e6, 4e6 + 4] network u(x, y) domain norm([x - 5e5 - 2, y - 4e6 - 2]) >= 1 "
         "boundary u = 0",
         1, 16 + 2 * M_PI, 1e-7},
        {"space x in [0, 1000], y in [0, 1] network u(x, y) domain norm([x - 20, y - 0.5]) >= 0.1 boundary u = 0 where "
         "0 < y < 1 and 0 < x < 1000",
         1, 0.2 * M_PI, 1e-7},
        {"space x in [0, 1e-9] time t in [1e9, 1e9 + 1] network u(x, t) boundary u = 0 where t > 1e9 + 0.25", 1, 1.5,
         1e-12},
    };
    check_cases(cases, PDEC_LENGTH(cases));
}

static void solids_and_moving_domains(void) {
    const Case cases[] = {
        {CUBE "domain x^2 + y^2 + z^2 <= 0.81 equation u = 0", 3, 0.972 * M_PI, 1e-5},
        {CUBE "domain x^2 + y^2 + z^2 <= 0.81 boundary u = 0", 2, 3.24 * M_PI, 1e-4},
        {CUBE "domain x^2 + y^2 <= 0.25 boundary u = 0", 2, 2.5 * M_PI, 1e-6},
        {CUBE "equation u = 0 where x^2 + y^2 + z^2 = 0.25 and x = y", 1, M_PI, 1e-2},
        {CUBE "domain x^2 + y^2 + z^2 <= 1 and x + y + z >= 0 boundary u = 0", 2, 3 * M_PI, 1e-3},
        {CUBE "domain x^2 + y^2 <= 1 and x^2 + z^2 <= 1 equation u = 0", 3, 16.0 / 3, 1e-4},
        {STRIP "domain x <= 1 + t / 3 boundary u = 0", 1, 6, 1e-9},
        {STRIP "domain x <= 1 + t / 3 equation u = 0", 2, 4.5, 1e-9},
        {STRIP "domain x <= 0.5 + t / 3 final u = 0", 1, 1.5, 1e-9},
        {FILM "domain x^2 + y^2 <= (0.4 + t / 2)^2 boundary u = 0", 2, 1.3 * M_PI, 1e-4},
        {FIVE "domain a^2 + b^2 + c^2 + d^2 + e^2 <= 1 equation u = 0", 5, 8 * M_PI * M_PI / 15, 5e-3},
        {FIVE "domain a^2 + b^2 + c^2 + d^2 + e^2 <= 1 boundary u = 0", 4, 8 * M_PI * M_PI / 3, 5e-3},
    };
    check_cases(cases, PDEC_LENGTH(cases));
}

/* Of `count` whole waves from -1 to 1. */
static double wave_length(double amplitude, double count) {
    double sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += hypot(1, amplitude * M_PI * count * cos(M_PI * i / 1000));
    return sum / 500;
}

static void many_waves(void) {
    const Case cases[] = {
        {SQUARE "domain y <= 0.1 * sin(30 * pi * x) boundary u = 0", 1, 4 + wave_length(0.1, 30), 1e-3},
        {SQUARE "domain y <= 0.1 * sin(100 * pi * x) boundary u = 0", 1, 4 + wave_length(0.1, 100), 1e-3},
        {FILM "domain norm([x - 0.4 * sin(20 * pi * t), y]) >= 0.2 boundary u = 0 where abs(x) < 1 and abs(y) < 1", 2,
         0.4 * M_PI, 1e-2},
    };
    check_cases(cases, PDEC_LENGTH(cases));
}

static void parts_of_unlike_dimension_are_refused(void) {
    const char *const texts[] = {SQUARE "boundary u = 0 where x = 1 or (x = -1 and y = 0)",
                                 SQUARE "equation u = 0 where x < 0 or x = 0.5"};
    for (size_t i = 0; i < PDEC_LENGTH(texts); i++) {
        Placed placed = placed_create(texts[i], nullptr);
        CU_ASSERT(!placed.source && strstr(placed.messages, "different dimensions"));
        placed_destroy(&placed);
    }
}

static void too_many_alternatives_are_refused(void) {
    char *text = pdec_format(CUBE "equation u = 0 where x < 1");
    for (size_t i = 0; i < 33; i++) {
        char *longer = pdec_format("%s %s%c = %zu / 40%s", text, i % 11 ? "or " : "and (", "xyz"[i / 11], i,
                                   i % 11 == 10 ? ")" : "");
        free(text);
        text = longer;
    }
    Placed placed = placed_create(text, nullptr);
    CU_ASSERT(!placed.source && strstr(placed.messages, "1,024 ways"));
    placed_destroy(&placed);
    free(text);
}

static void empty_places_are_refused(void) {
    const char *const texts[] = {SQUARE "boundary u = 0 where x^2 + y^2 = 0.25", SQUARE "equation u = 0 where x > 1",
                                 RING "equation u = 0 where x = 0 and y = 0", LINE "boundary u = 0 where 0 < x < 1"};
    for (size_t i = 0; i < PDEC_LENGTH(texts); i++) {
        Placed placed = placed_create(texts[i], nullptr);
        CU_ASSERT(!placed.source && strstr(placed.messages, "no points"));
        placed_destroy(&placed);
    }
}

/* The flux of (x, y) through the boundary is twice the area, which tests weights and normals together. */
static void normals_are_exact_and_outward(void) {
    Placed placed = place(SQUARE "domain x^2 + y^2 >= 0.25 and not (x > 0.6 and y > 0.6) boundary dn(u) = 0");
    PdecBatch *batch = pdec_source_draw(placed.source, (PdecDraw){.key = 3, .count = 4000});
    const double *x = pdec_batch_column(batch, 0), *y = pdec_batch_column(batch, 1);
    const double *nx = placed_normal(&placed, batch, 0), *ny = placed_normal(&placed, batch, 1);
    double flux = 0, worst = 0;
    for (size_t i = 0; i < batch->count; i++) {
        flux += batch->weights[i] * (x[i] * nx[i] + y[i] * ny[i]);
        if (hypot(x[i], y[i]) < 0.55)
            worst = fmax(worst, hypot(nx[i] + 2 * x[i], ny[i] + 2 * y[i]));
    }
    ASSERT_NEAR(worst, 0, 1e-12);
    ASSERT_NEAR(flux * pdec_source_extent(placed.source).measure, 2 * (4 - 0.16 - M_PI / 4), 1e-6);
    pdec_batch_destroy(batch);
    placed_destroy(&placed);
}

/* The zones of a sphere have equal areas, which independent points would miss by a tenth. */
static void points_are_even(void) {
    Placed placed = place(CUBE "domain x^2 + y^2 + z^2 <= 0.81 boundary u = 0");
    PdecBatch *batch = pdec_source_draw(placed.source, (PdecDraw){.key = 5, .count = 4000});
    double zones[10] = {};
    for (size_t i = 0; i < batch->count; i++)
        zones[(size_t)((pdec_batch_column(batch, 2)[i] + 0.9) / 0.180001)]++;
    for (size_t i = 0; i < 10; i++)
        ASSERT_NEAR(zones[i], 400, 25);
    pdec_batch_destroy(batch);
    placed_destroy(&placed);

    placed = place(SQUARE "domain x^2 + y^2 <= 1 boundary u = 0");
    batch = pdec_source_draw(placed.source, (PdecDraw){.key = 5, .count = 1000});
    const double *x = pdec_batch_column(batch, 0), *y = pdec_batch_column(batch, 1);
    for (size_t i = 1; i < batch->count; i++)
        ASSERT_NEAR(hypot(x[i] - x[i - 1], y[i] - y[i - 1]) / (2 * M_PI / 1000), 1, 0.05);
    pdec_batch_destroy(batch);
    placed_destroy(&placed);
}

static void a_small_hole_gets_points_but_no_more_weight(void) {
    Placed placed = place(SQUARE "domain min(norm([x, y]) - 1e-4, norm([x - 0.5, y]) - 0.2) >= 0 boundary u = 0");
    PdecBatch *batch = pdec_source_draw(placed.source, (PdecDraw){.key = 7, .count = 600});
    double count = 0, weight = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (hypot(pdec_batch_column(batch, 0)[i], pdec_batch_column(batch, 1)[i]) < 1e-3) {
            count++;
            weight += batch->weights[i];
        }
    CU_ASSERT(count >= 30);
    ASSERT_NEAR(weight * pdec_source_extent(placed.source).measure, 2e-4 * M_PI, 1e-10);
    pdec_batch_destroy(batch);
    placed_destroy(&placed);
}

static void a_graded_line_sees_a_thin_layer_at_each_end(void) {
    const double width = 1e-4;
    Placed placed = place(LINE "equation u = 0");
    PdecBatch *batch = pdec_source_draw(placed.source, (PdecDraw){.key = 3, .count = 1000, .is_graded = true});
    double left = 0, right = 0, square = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const double x = batch->columns[i];
        left += batch->weights[i] * exp(-x / width) / width;
        right += batch->weights[i] * exp((x - 1) / width) / width;
        square += batch->weights[i] * x * x;
    }
    ASSERT_NEAR(left, 1, 0.03);
    ASSERT_NEAR(right, 1, 0.03);
    ASSERT_NEAR(square, 1.0 / 3, 1e-5);
    pdec_batch_destroy(batch);
    placed_destroy(&placed);
}

static void windows_and_keys(void) {
    Placed placed = place(STRIP "domain x <= 1 + t / 3 equation u = 0 where t > 1");
    const PdecDraw draw = {.key = 9, .count = 500, .end = 0.5};
    PdecBatch *batches[] = {pdec_source_draw(placed.source, draw), pdec_source_draw(placed.source, draw),
                            pdec_source_draw(placed.source, (PdecDraw){.key = 10, .count = 500, .end = 0.5}),
                            pdec_source_draw(placed.source, (PdecDraw){.count = 500, .end = 0.25})};
    CU_ASSERT(batches[0]->count == 500 && batches[3]->count == 0);
    for (size_t i = 0; i < batches[0]->count; i++) {
        const double t = pdec_batch_column(batches[0], 1)[i];
        CU_ASSERT(t > 1 && t <= 1.5 && t == pdec_batch_column(batches[1], 1)[i] &&
                  t != pdec_batch_column(batches[2], 1)[i]);
    }
    for (size_t i = 0; i < PDEC_LENGTH(batches); i++)
        pdec_batch_destroy(batches[i]);
    placed_destroy(&placed);
}

static void integrals_follow_a_moving_domain(void) {
    Placed placed = place(FILM "domain x^2 + y^2 <= (0.4 + t / 2)^2 constraint integral(u^2 over domain) = 1");
    PdecBatch *batch = pdec_source_draw(placed.source, (PdecDraw){.key = 2, .count = 3});
    const PdecBatch *nodes = batch->integrals[0];
    CU_ASSERT_FATAL(nodes->runs == 3);
    double moments[3] = {};
    for (size_t i = 0; i < nodes->count; i++)
        moments[i / (nodes->count / 3)] += nodes->weights[i] * pow(pdec_batch_column(nodes, 0)[i], 2);
    for (size_t i = 0; i < 3; i++)
        ASSERT_NEAR(moments[i], M_PI / 4 * pow(0.4 + pdec_batch_column(batch, 2)[i] / 2, 4), 1e-8);
    pdec_batch_destroy(batch);
    placed_destroy(&placed);
}

/* The cylinder of Schaefer and Turek's channel. By Gauss's theorem the flux of (x^5, 0) is a moment of the disc. */
static void integrals_over_a_rim_have_normals(void) {
    Placed placed = place("space x in [0, 2.2], y in [0, 0.41] network u(x, y) let r = norm([x - 0.2, y - 0.2]) "
                          "domain r >= 0.05 constraint integral(u * normal[1] over boundary where r = 0.05) = 1");
    PdecBatch *batch = pdec_source_draw(placed.source, (PdecDraw){.count = 1});
    const PdecBatch *nodes = batch->integrals[0];
    double flux = 0;
    for (size_t i = 0; i < nodes->count; i++)
        flux +=
            nodes->weights[i] * pow(20 * pdec_batch_column(nodes, 0)[i] - 4, 5) * placed_normal(&placed, nodes, 0)[i];
    ASSERT_NEAR(flux, -0.05 * 5 * M_PI / 8, 1e-11);
    pdec_batch_destroy(batch);
    placed_destroy(&placed);
}

static void rows_are_filtered_and_counted(void) {
    Placed placed = placed_create(
        SQUARE "domain x^2 + y^2 < 1 data u = \"h\" where \"flag\" = 0 from \"t.csv\" with missing = -9999",
        "X,y,h,flag\n0,0,1,0\n1,0,2,0\n0.9,0.9,3,0\n0,3,4,0\n0,0.1,,0\n0,0.2,-9999,0\n0,0.3,7,1\n");
    CU_ASSERT_PTR_NOT_NULL_FATAL(placed.source);
    const PdecExtent extent = pdec_source_extent(placed.source);
    CU_ASSERT(extent.size == 2 && extent.missing_rows == 2 && extent.outside_rows == 2);
    PdecBatch *batch = pdec_source_draw(placed.source, (PdecDraw){.count = 10});
    CU_ASSERT(batch->count == 2 && pdec_batch_column(batch, 0)[1] == 1 && pdec_batch_column(batch, 2)[1] == 2);
    pdec_batch_destroy(batch);
    placed_destroy(&placed);
}

/* The second table is at fault for the first term alone, so there the second term reads it for itself. */
static void terms_that_share_a_table_keep_their_own_rows(void) {
    static const char *const tables[] = {"x,y,a,b\n0,0,,5\n0.5,0,2,6\n1,0,3,\n",
                                         "x,y,a,b\n0,0,?,5\n0.5,0,2,6\n1,0,3,\n"};
    for (size_t t = 0; t < PDEC_LENGTH(tables); t++) {
        Placed placed = placed_create(SQUARE "data u = \"a\" from \"t.csv\" data u = \"b\" from \"t.csv\"", tables[t]);
        CU_ASSERT_PTR_NOT_NULL_FATAL(placed.source);
        const PdecTerm *first = placed.term - 1;
        PdecSource *other = pdec_source_create(placed.instance, first->place, first->kernel, &(PdecDiagnostics){});
        CU_ASSERT_EQUAL_FATAL(other != nullptr, t == 0);
        const PdecSource *sources[] = {placed.source, other};
        static const double xs[][2] = {{0, 0.5}, {0.5, 1}}, values[][2] = {{5, 6}, {2, 3}};
        for (size_t s = 0; s < PDEC_LENGTH(sources) && sources[s]; s++) {
            PdecBatch *batch = pdec_source_draw(sources[s], (PdecDraw){.count = 10});
            CU_ASSERT_EQUAL_FATAL(batch->count, 2);
            for (size_t i = 0; i < 2; i++)
                CU_ASSERT(pdec_batch_column(batch, 0)[i] == xs[s][i] && pdec_batch_column(batch, 2)[i] == values[s][i]);
            pdec_batch_destroy(batch);
        }
        pdec_source_destroy(other);
        placed_destroy(&placed);
    }
}

SUITE(TEST(boxes_and_faces), TEST(curves_in_the_plane), TEST(small_things_and_odd_units),
      TEST(solids_and_moving_domains), TEST(many_waves), TEST(parts_of_unlike_dimension_are_refused),
      TEST(too_many_alternatives_are_refused), TEST(empty_places_are_refused), TEST(normals_are_exact_and_outward),
      TEST(points_are_even), TEST(a_small_hole_gets_points_but_no_more_weight),
      TEST(a_graded_line_sees_a_thin_layer_at_each_end), TEST(windows_and_keys), TEST(integrals_follow_a_moving_domain),
      TEST(integrals_over_a_rim_have_normals), TEST(rows_are_filtered_and_counted),
      TEST(terms_that_share_a_table_keep_their_own_rows))
