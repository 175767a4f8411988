/* Times making a source, and drawing a million points from it. */
#include "base/clock.h"
#include "placed.h"

#define SQUARE "space x in [-0.5, 0.5], y in [-0.5, 0.5] network u(x, y) "
#define HOLES SQUARE "let hole = (abs(x) - 0.3)^2 + (abs(y) - 0.3)^2 domain hole >= 0.1^2 "
#define BALL "space x in [-1, 1], y in [-1, 1], z in [-1, 1] network u(x, y, z) domain x^2 + y^2 + z^2 <= 1 "
#define TRIANGLE SQUARE "domain polygon([[-0.4, -0.5], [0.5, 0], [-0.4, 0.5]]) <= 0 "

enum {
    POINTS = 1000000,
    REDRAWN = 4096,
    REDRAWS = 50
};

static void time_place(const char *name, const char *text) {
    Placed placed = placed_create(text, nullptr);
    const double start = pdec_clock();
    PdecSource *source =
        pdec_source_create(placed.instance, placed.term->place, placed.term->kernel, &(PdecDiagnostics){});
    const double created = pdec_clock();
    PdecBatch *batch = pdec_source_draw(source, (PdecDraw){.count = POINTS});
    const double drawn = pdec_clock();
    pdec_batch_destroy(batch);
    const double again = pdec_clock();
    for (size_t i = 0; i < REDRAWS; i++)
        pdec_batch_destroy(pdec_source_draw(source, (PdecDraw){.key = i, .count = REDRAWN}));
    printf("%-18s create %6.2f ms   a million points %6.0f ms   %d points %6.3f ms\n", name, 1e3 * (created - start),
           1e3 * (drawn - created), REDRAWN, 1e3 * (pdec_clock() - again) / REDRAWS);
    pdec_source_destroy(source);
    placed_destroy(&placed);
}

int main(void) {
    time_place("box", SQUARE "equation u = 0");
    time_place("box, boundary", SQUARE "boundary dn(u) = 0");
    time_place("holes", HOLES "equation u = 0");
    time_place("holes, boundary", HOLES "boundary dn(u) = 0");
    time_place("holes, rims", HOLES "boundary dn(u) = 0 where hole = 0.1^2");
    time_place("polygon", TRIANGLE "equation u = 0");
    time_place("polygon, boundary", TRIANGLE "boundary dn(u) = 0");
    time_place("ball", BALL "equation u = 0");
    time_place("ball, boundary", BALL "boundary dn(u) = 0");
    return 0;
}
