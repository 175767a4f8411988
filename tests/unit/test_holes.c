/* Round holes: that they are found however they are written, and that crowding keeps a quadrature true. */
#include "base/memory.h"
#include "points/source.h"
#include "rig.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

static Rig rig_of(const char *domain) {
    char *text = pdec_format(
        "const R = 0.01 space x in [0, 2], y in [0, 1] time t in [0, 3] let r = sqrt((x - 0.5)^2 + (y - 0.1)^2)\n"
        "domain %s network u(x, y, t) equation laplacian(u) = 0",
        domain);
    const Rig rig = rig_create(text, PDEC_F64, pdec_isa_of_host(), 0);
    free(text);
    return rig;
}

static void check_hole(const char *domain, bool is_hole) {
    Rig rig = rig_of(domain);
    const PdecProgram *program = rig.compiled->program;
    CU_ASSERT_EQUAL(program->hole_count, is_hole);
    CU_ASSERT_EQUAL(program->networks[0].feature_count, is_hole ? 6 : 3);
    if (is_hole && program->hole_count) {
        ASSERT_NEAR(pdec_scalar(rig.instance, program->holes[0].radius), 0.01, 1e-12);
        ASSERT_NEAR(pdec_scalar(rig.instance, program->holes[0].centre[0]), 0.5, 1e-15);
        ASSERT_NEAR(pdec_scalar(rig.instance, program->holes[0].centre[1]), 0.1, 1e-15);
    }
    rig_destroy(&rig);
}

static void holes_are_found_in_any_form(void) {
    check_hole("R <= r <= 1", true);
    check_hole("not (r/R < 1 or x > 1.9)", true);
    check_hole("x^2 - x + 0.25 + (y - 0.1)*(y - 0.1) > R^2", true);
    check_hole("r <= R", false);
    check_hole("r >= R or x > 0.5", false);
    check_hole("r >= R*(1 + t)", false);
    check_hole("(abs(x) - 0.5)^2 + y^2 >= R^2", false);
}

static void crowded_points_are_a_quadrature(void) {
    Rig rig = rig_of("r >= R");
    const PdecTerm *term = &rig.compiled->program->terms[0];
    PdecSource *source =
        pdec_source_create(rig.instance, term->place, term->kernel, &(PdecDiagnostics){.stream = stderr});
    PdecBatch *batch = pdec_source_draw(source, (PdecDraw){.key = 1, .count = 20000, .end = 0.5});
    double near_weight = 0, near_count = 0, mean_time = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const double r = hypot(pdec_batch_column(batch, 0)[i] - 0.5, pdec_batch_column(batch, 1)[i] - 0.1);
        CU_ASSERT(r >= 0.01 && pdec_batch_column(batch, 1)[i] >= 0);
        near_count += r < 0.02;
        near_weight += r < 0.02 ? batch->weights[i] : 0;
        mean_time += batch->weights[i] * pdec_batch_column(batch, 2)[i];
    }
    CU_ASSERT_EQUAL(batch->count, 20000);
    CU_ASSERT(near_count > 1000);
    ASSERT_NEAR(near_weight, M_PI * 3e-4 / (2 - M_PI * 1e-4), 5e-6);
    ASSERT_NEAR(mean_time, 0.75, 2e-3);
    pdec_batch_destroy(batch);
    pdec_source_destroy(source);
    rig_destroy(&rig);
}

SUITE(TEST(holes_are_found_in_any_form), TEST(crowded_points_are_a_quadrature))
