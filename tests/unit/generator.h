/* Valid programs at random: networks, activations, derivatives, call sites and the constructs around them. */
#ifndef PDEC_TESTS_GENERATOR_H
#define PDEC_TESTS_GENERATOR_H

#include <stdint.h>

/* A new string. Its residuals are smooth in the weights, so that differences can check their gradients. */
char *generate_program(uint64_t seed);

#endif
