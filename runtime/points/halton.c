#include "points/halton.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

enum {
    MAX_DIGITS = 52
};

typedef struct {
    int64_t unit;  /* what the digit is worth in the numerator */
    int64_t count; /* the digit of the index */
    int64_t value; /* the scrambled digit */
    int64_t step;  /* what the scrambled digit rises by */
} Digit;

/* Whole numbers, so that no rounding builds up. */
typedef struct {
    int64_t base, numerator;
    double scale;
    Digit digits[MAX_DIGITS];
} Axis;

struct PdecHalton {
    size_t dimension;
    Axis axes[];
};

static int64_t next_prime(int64_t number) {
    for (;;) {
        bool is_prime = true;
        number++;
        for (int64_t divisor = 2; divisor * divisor <= number; divisor++)
            is_prime &= number % divisor != 0;
        if (is_prime)
            return number;
    }
}

static void start_axis(Axis *axis, int64_t base, uint64_t key) {
    int64_t denominator = 1;
    while (denominator <= ((int64_t)1 << MAX_DIGITS) / base)
        denominator *= base;
    axis->base = base;
    axis->scale = 1 / (double)denominator;
    size_t place = 0;
    for (int64_t unit = denominator / base; unit; unit /= base, place++) {
        const int64_t value = (int64_t)(pdec_key(key, 2 * place) % (uint64_t)base);
        const int64_t step = 1 + (int64_t)(pdec_key(key, 2 * place + 1) % (uint64_t)(base - 1));
        axis->digits[place] = (Digit){unit, 0, value, step};
        axis->numerator += unit * value;
    }
}

PdecHalton *pdec_halton_create(size_t dimension, uint64_t key) {
    PdecHalton *halton = pdec_allocate(1, sizeof *halton + dimension * sizeof(Axis));
    halton->dimension = dimension;
    for (size_t i = 0; i < dimension; i++)
        start_axis(&halton->axes[i], next_prime(i ? halton->axes[i - 1].base : 1), pdec_key(key, i));
    return halton;
}

void pdec_halton_destroy(PdecHalton *halton) {
    free(halton);
}

void pdec_halton_next(PdecHalton *halton, double *point) {
    for (size_t i = 0; i < halton->dimension; i++) {
        Axis *axis = &halton->axes[i];
        point[i] = (double)axis->numerator * axis->scale;
        for (Digit *digit = axis->digits;; digit++) {
            const int64_t rise = digit->step - (digit->value + digit->step >= axis->base ? axis->base : 0);
            digit->value += rise;
            axis->numerator += rise * digit->unit;
            if (++digit->count < axis->base)
                break;
            digit->count = 0;
        }
    }
}
