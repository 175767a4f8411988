/* Fields, polygons and the roots of `kle` against known functions. */
#include "base/memory.h"
#include "base/random.h"
#include "placed.h"
#include "points/externals.h"
#include "points/kle.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

#define PLANE "space x in [0, 1], y in [0, 2] network u(x, y) "

static const double xs[] = {0, 0.1, 0.35, 0.5, 0.8, 1}, ys[] = {0, 0.5, 0.7, 1.6, 2};
static const PdecPartial value = {}, by_x = {1, {0}}, by_y = {1, {1}}, by_xy = {2, {0, 1}}, by_xx = {2, {0, 0}};

/* On an uneven grid, with the rows shuffled. */
static Placed tabulate(const char *interpolation, double (*function)(double, double)) {
    char *table;
    size_t size;
    FILE *stream = open_memstream(&table, &size);
    fputs("K,y,x\n", stream);
    for (size_t i = 0; i < 30; i++) {
        const double x = xs[7 * i % 30 % 6], y = ys[7 * i % 30 / 6];
        fprintf(stream, "%.17g,%g,%g\n", function(x, y), y, x);
    }
    fclose(stream);
    char *text = pdec_format(PLANE "field K(x, y) from \"k.csv\" %s equation u = K", interpolation);
    const Placed placed = placed_create(text, table);
    free(text);
    free(table);
    CU_ASSERT_PTR_NOT_NULL_FATAL(placed.source);
    return placed;
}

static double call(const Placed *placed, PdecPartial partial, double x, double y) {
    double result;
    placed->instance->context.call(placed->instance->context.externals, 0, &partial, (double[]){x, y}, &result, 1);
    return result;
}

static double bicubic(double x, double y) {
    return x * x * x * y * y - 2 * x * y * y * y + x;
}

static double bilinear(double x, double y) {
    return 1 + 2 * x + 3 * y + x * y;
}

static double rough(double x, double y) {
    return pow(10, 3 * pdec_uniform((uint64_t)(100 * x), (uint64_t)(100 * y)));
}

static void splines_are_exact_for_cubics(void) {
    Placed placed = tabulate("with interpolation = spline", bicubic);
    for (size_t i = 0; i < 100; i++) {
        const double x = pdec_uniform(1, i), y = 2 * pdec_uniform(2, i);
        ASSERT_NEAR(call(&placed, value, x, y), bicubic(x, y), 1e-12);
        ASSERT_NEAR(call(&placed, by_xy, x, y), 6 * x * x * y - 6 * y * y, 1e-10);
        ASSERT_NEAR(call(&placed, by_xx, x, y), 6 * x * y * y, 1e-10);
    }
    placed_destroy(&placed);
}

static void linear_and_monotone_are_exact_for_planes(void) {
    for (size_t kind = 0; kind < 2; kind++) {
        Placed placed = tabulate(kind ? "with interpolation = linear" : "", bilinear);
        for (size_t i = 0; i < 100; i++) {
            const double x = pdec_uniform(1, i), y = 2 * pdec_uniform(2, i);
            ASSERT_NEAR(call(&placed, value, x, y), bilinear(x, y), 1e-12);
            ASSERT_NEAR(call(&placed, by_y, x, y), 3 + x, 1e-11);
        }
        placed_destroy(&placed);
    }
}

static void monotone_is_smooth_and_never_overshoots(void) {
    Placed placed = tabulate("", rough);
    for (size_t k = 0; k < 4000; k++) {
        const size_t i = k % 5, j = k / 5 % 4;
        const double x = xs[i] + pdec_uniform(1, k) * (xs[i + 1] - xs[i]),
                     y = ys[j] + pdec_uniform(2, k) * (ys[j + 1] - ys[j]);
        const double a = rough(xs[i], ys[j]), b = rough(xs[i + 1], ys[j]), c = rough(xs[i], ys[j + 1]),
                     d = rough(xs[i + 1], ys[j + 1]);
        const double inside = call(&placed, value, x, y);
        CU_ASSERT(inside >= fmin(fmin(a, b), fmin(c, d)) - 1e-9 && inside <= fmax(fmax(a, b), fmax(c, d)) + 1e-9);
        ASSERT_NEAR(call(&placed, by_x, xs[i] - 1e-12, y), call(&placed, by_x, xs[i] + 1e-12, y), 1e-4);
        ASSERT_NEAR(call(&placed, value, xs[i], ys[j]), a, 1e-10);
    }
    placed_destroy(&placed);
}

static void steps_hold_until_the_next_node(void) {
    Placed placed = tabulate("with interpolation = step", rough);
    ASSERT_NEAR(call(&placed, value, 0.49, 0.7), rough(0.35, 0.7), 0);
    ASSERT_NEAR(call(&placed, value, 1, 2), rough(1, 2), 0);
    ASSERT_NEAR(call(&placed, by_x, 0.49, 0.7), 0, 0);
    placed_destroy(&placed);
}

static void faulty_grids_and_outlines_are_refused(void) {
    const char *field = PLANE "field K(x, y) from \"k.csv\" equation u = K";
    const char *outline = PLANE "domain polygon(\"p.csv\") <= 0 equation u = 0";
    const char *const faults[][3] = {
        {field, "x,y,K\n0,0,1\n1,0,1\n1,2,1\n", "no row has x = 0, y = 2"},
        {field, "x,y,K\n0,0,1\n1,0,1\n1,2,1\n0,2,NA\n", "this row has no `K`"},
        {field, "x,y,K\n0,0,1\n1,0,1\n1,2,1\n0,2,1\n1,0,5\n", "table.csv:6:1"},
        {field, "x,y,K\n0,0,1\n1,0,1\n1,1,1\n0,1,1\n", "`y` from 0 to 1, but the domain runs from 0 to 2"},
        {outline, "x,y\n0,0\n1,1\n1,0\n0,1\n", "meets another"},
        {outline, "x,y\n0,0\n1,1\n", "no area"},
    };
    for (size_t i = 0; i < PDEC_LENGTH(faults); i++) {
        Placed placed = placed_create(faults[i][0], faults[i][1]);
        CU_ASSERT(!placed.instance && strstr(placed.messages, faults[i][2]));
        placed_destroy(&placed);
    }
    Placed placed = placed_create(PLANE "domain y <= x field K(x, y) from \"k.csv\" equation u = K", faults[3][1]);
    CU_ASSERT_PTR_NOT_NULL(placed.source);
    placed_destroy(&placed);
}

/* A clockwise L, whose distance is that from the nearer of two rectangles outside it. */
static void polygons_give_signed_distances(void) {
    Placed placed =
        placed_create(PLANE "domain polygon(\"p.csv\") <= 0 equation u = 0", "0 0\n0 2\n0.5 2\n0.5 1\n1 1\n1 0\n0 0\n");
    CU_ASSERT_PTR_NOT_NULL_FATAL(placed.source);
    ASSERT_NEAR(pdec_source_extent(placed.source).measure, 1.5, 1e-7);
    ASSERT_NEAR(call(&placed, value, 0.7, 1.5), 0.2, 1e-15);
    ASSERT_NEAR(call(&placed, value, 0.47, 0.96), -0.05, 1e-15);
    ASSERT_NEAR(call(&placed, value, 4, -4), 5, 1e-15);
    ASSERT_NEAR(call(&placed, by_y, 0.7, 1), 1, 0);
    ASSERT_NEAR(call(&placed, by_x, 4, -4), 0.6, 1e-15);
    ASSERT_NEAR(call(&placed, by_xy, 4, -4), 12.0 / 125, 1e-15);
    ASSERT_NEAR(call(&placed, (PdecPartial){3, {0, 0, 0}}, 4, -4), -3 * 3 * 16.0 / 3125, 1e-15);
    placed_destroy(&placed);
}

static void kle_modes_fall_and_ties_take_the_lower_index(void) {
    const double c = 408, sides[] = {1020, 1020};
    double before = INFINITY;
    for (size_t term = 0; term < 60; term++) {
        double eigenvalue = 1;
        for (size_t axis = 0; axis < 2; axis++) {
            const double w = pdec_kle_root(term, axis, c, sides, 2), cw = c * w;
            ASSERT_NEAR(((cw * cw - 1) * sin(w * 1020) - 2 * cw * cos(w * 1020)) / (cw * cw + 1), 0, 1e-13);
            eigenvalue /= cw * cw + 1;
        }
        CU_ASSERT(eigenvalue <= before * (1 + 1e-12));
        before = eigenvalue;
    }
    const double first = pdec_kle_root(0, 0, c, sides, 2);
    CU_ASSERT(first > 0 && first < M_PI / 1020);
    CU_ASSERT(pdec_kle_root(1, 0, c, sides, 2) == first && pdec_kle_root(2, 1, c, sides, 2) == first);
}

SUITE(TEST(splines_are_exact_for_cubics), TEST(linear_and_monotone_are_exact_for_planes),
      TEST(monotone_is_smooth_and_never_overshoots), TEST(steps_hold_until_the_next_node),
      TEST(faulty_grids_and_outlines_are_refused), TEST(polygons_give_signed_distances),
      TEST(kle_modes_fall_and_ties_take_the_lower_index))
