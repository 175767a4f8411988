/* Integers of 128 bits, in which decimal numbers are read and written exactly. */
#ifndef PDEC_BASE_WIDE_H
#define PDEC_BASE_WIDE_H

#include <stdint.h>

__extension__ typedef unsigned __int128 PdecWide;

static inline PdecWide pdec_power_of_five(int exponent) {
    PdecWide product = 1, power = 5;
    for (int rest = exponent; rest; rest >>= 1, power *= power)
        if (rest & 1)
            product *= power;
    return product;
}

#endif
