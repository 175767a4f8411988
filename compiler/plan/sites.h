/* The call sites of a kernel: each distinct pair of a network and its arguments, with the streams that it needs. */
#ifndef PDEC_PLAN_SITES_H
#define PDEC_PLAN_SITES_H

#include "plan/streams.h"

typedef struct {
    size_t network;
    const Node *arguments;
    size_t stage;
    Node *calls; /* that the components read here */
    size_t call_count;
    Streams streams;
    /* With combinations: the components read the OP_VARIABLE first_variable + output * combination_count + i for the
     * bare network's value of combination i. */
    size_t first_variable;
} Site;

typedef struct {
    Site *sites; /* by stage */
    size_t count;
    size_t variable_count; /* that combinations took */
} Sites;

/* Rewrites the components in place where derivatives collapse into combinations. */
Sites sites_find(Problem *problem, Node *components, size_t count, bool is_differentiated);

/* What turns a stream into a derivative in the user's units. */
Node site_derivative_scale(const Problem *problem, const Site *site, PdecPartial partial);

/* The call that gives a derivative of the site's own output number `output`. */
Node site_call(const Problem *problem, const Site *site, size_t output, PdecPartial partial);

/* One stream of a feature, which is an expression of the network's coordinates, at the given arguments. */
Node site_seed(const Problem *problem, const Site *site, const Node *arguments, Node feature, size_t stream);

/* The sites and their streams in words, on one line. */
const char *sites_describe(const Problem *problem, const Sites *sites);

#endif
