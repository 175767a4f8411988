#include "base/gauss.h"

#include <math.h>

/* By Newton's method on the Legendre polynomial. */
PdecGaussNode pdec_gauss_node(size_t index, size_t count) {
    const double n = (double)count;
    double x = -cos(M_PI * ((double)index + 0.75) / (n + 0.5)), slope = 1;
    for (int iteration = 0; iteration < 6; iteration++) {
        double value = x, before = 1;
        for (size_t degree = 2; degree <= count; degree++) {
            const double k = (double)degree, next = ((2 * k - 1) * x * value - (k - 1) * before) / k;
            before = value;
            value = next;
        }
        slope = n * (x * value - before) / (x * x - 1);
        x -= value / slope;
    }
    return (PdecGaussNode){(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)};
}
