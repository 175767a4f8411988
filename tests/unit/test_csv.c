#include "base/random.h"
#include "output/csv.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

static bool matches_printf(double value) {
    char fast[PDEC_NUMBER_ROOM], slow[PDEC_NUMBER_ROOM];
    *pdec_csv_number(fast, value) = '\0';
    snprintf(slow, sizeof slow, "%.17g", value);
    if (strcmp(fast, slow) != 0)
        printf("\n%s instead of %s", fast, slow);
    return strcmp(fast, slow) == 0;
}

static void numbers_match_printf(void) {
    bool all = matches_printf(0) && matches_printf(-0.0) && matches_printf(INFINITY) && matches_printf(5e-324);
    for (int exponent = -70; exponent <= 70; exponent++)
        for (int base = 2; base <= 10; base += 8) {
            const double power = pow(base, exponent);
            all = all && matches_printf(power) && matches_printf(nextafter(power, 0)) &&
                  matches_printf(-nextafter(power, INFINITY));
        }
    for (uint64_t i = 0; i < 100000 && all; i++) {
        const double tie = ldexp((double)(pdec_key(3, i) >> 11), -(int)(i % 8)); /* often exactly between two */
        all = matches_printf(pdec_normal(1, i) * pow(10, 40 * pdec_uniform(2, i) - 20)) && matches_printf(tie) &&
              matches_printf((double)i / 1000);
    }
    CU_ASSERT(all);
}

static void assert_cell(const char *text, const char *expected) {
    char *cell = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&cell, &size);
    pdec_csv_text(stream, text);
    fclose(stream);
    CU_ASSERT_STRING_EQUAL(cell, expected);
    free(cell);
}

static void names_stay_text(void) {
    assert_cell("u_x", "u_x");
    assert_cell("u(0, t)", "\"u(0, t)\"");
    assert_cell("say \"a\"\n", "\"say \"\"a\"\"\n\"");
    assert_cell("=1+1", "'=1+1");
    assert_cell("@sum(1,2)", "\"'@sum(1,2)\"");
}

static void grids_reach_both_ends(void) {
    const PdecGrid grid = {3, {{3, 0.1, 0.7}, {0, 5, 6}, {2, -1, 1}}};
    double points[3][4];
    CU_ASSERT_EQUAL(pdec_grid_size(&grid), 6);
    pdec_grid_points(&grid, 2, 4, &points[0][0]);
    const double expected[3][4] = {{0.7, 0.1, (0.1 + 0.7) / 2, 0.7}, {5, 5, 5, 5}, {-1, 1, 1, 1}};
    for (size_t a = 0; a < 3; a++)
        for (size_t i = 0; i < 4; i++)
            ASSERT_NEAR(points[a][i], expected[a][i], 0);
}

SUITE(TEST(numbers_match_printf), TEST(names_stay_text), TEST(grids_reach_both_ends))
