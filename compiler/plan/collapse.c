#include "plan/collapse.h"

#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <string.h>

/* One component's use of one output: `factor` times the sum that `form` weighs the candidates by. */
typedef struct {
    size_t component, output, form;
    Node factor;
} Use;

typedef struct {
    Problem *problem;
    Site *site;
    Node *components;
    size_t component_count, output_count;
    PdecPartial *candidates;
    Node **forms; /* distinct lists of a coefficient for each candidate */
    Use *uses;
    size_t candidate_count, form_count, use_count;
} Search;

bool components_jump(const Graph *graph, const Node *components, size_t count) {
    Walk walk = walk_create(graph, components, count, nullptr, nullptr);
    bool jumps = false;
    for (size_t at = 0; at < walk.count; at++) {
        const NodeInfo *info = node_info(graph, walk.nodes[at]);
        const Op op = info->op;
        if (op == OP_LESS || op == OP_AT_MOST || op == OP_EQUAL || op == OP_SIGN || op == OP_FLOOR || op == OP_MOD ||
            op == OP_EXTERNAL)
            jumps |= (info->reads & READS_NETWORK) != 0;
    }
    walk_destroy(&walk);
    return jumps;
}

static Node coefficient_of(const Search *search, size_t component, size_t output, PdecPartial partial) {
    return node_derive(search->problem->graph, search->components[component],
                       site_call(search->problem, search->site, output, partial));
}

static bool is_candidate(const Search *search, PdecPartial partial) {
    for (size_t i = 0; i < search->candidate_count; i++)
        if (memcmp(&search->candidates[i], &partial, sizeof partial) == 0)
            return true;
    return false;
}

static bool can_collapse(const Search *search, PdecPartial partial) {
    const Graph *graph = search->problem->graph;
    for (size_t i = 0; i < search->site->call_count; i++) {
        PdecPartial rest;
        if (partial_split(node_info(graph, search->site->calls[i])->partial, partial, &rest) && rest.order)
            return false;
    }
    for (size_t c = 0; c < search->component_count; c++)
        for (size_t o = 0; o < search->output_count; o++)
            if (node_reads(graph, coefficient_of(search, c, o, partial), READS_TRAINABLE | READS_VARIABLE))
                return false;
    return partial.order > 0;
}

static bool is_multiple(const Search *search, const Node *form, double sign, const Node *other) {
    for (size_t i = 0; i < search->candidate_count; i++)
        if (form[i] != node_scale(search->problem->graph, sign, other[i]))
            return false;
    return true;
}

/* Finds the form among the known ones, up to its sign, or adds it. */
static void add_use(Search *search, Use use, Node *form) {
    PdecArena *arena = search->problem->arena;
    for (use.form = 0; use.form < search->form_count; use.form++) {
        if (is_multiple(search, form, 1, search->forms[use.form]))
            break;
        if (is_multiple(search, form, -1, search->forms[use.form])) {
            use.factor = node_scale(search->problem->graph, -1, use.factor);
            break;
        }
    }
    if (use.form == search->form_count)
        PDEC_PUSH(arena, search->forms, search->form_count, form);
    PDEC_PUSH(arena, search->uses, search->use_count, use);
}

static void find_use(Search *search, size_t component, size_t output) {
    Node *form = PDEC_MAKE(search->problem->arena, Node, search->candidate_count);
    Use use = {component, output, 0, NODE_ONE};
    size_t length = 0, last = 0;
    for (size_t i = 0; i < search->candidate_count; i++) {
        form[i] = coefficient_of(search, component, output, search->candidates[i]);
        length += form[i] != NODE_ZERO;
        last = form[i] != NODE_ZERO ? i : last;
    }
    if (length == 1) {
        use.factor = form[last];
        form[last] = NODE_ONE;
    }
    if (length)
        add_use(search, use, form);
}

/* Gives the size that the coefficients were divided by, which keeps the stream within the range of f32. */
static Node add_combination(const Search *search, const Node *form) {
    Problem *problem = search->problem;
    Graph *graph = problem->graph;
    Combination combination = {PDEC_MAKE(problem->arena, PdecPartial, search->candidate_count),
                               PDEC_MAKE(problem->arena, Node, search->candidate_count), .count = 0};
    Node size = NODE_ZERO;
    for (size_t i = 0; i < search->candidate_count; i++) {
        if (form[i] == NODE_ZERO)
            continue;
        const Node scaled =
            node_multiply(graph, form[i], site_derivative_scale(problem, search->site, search->candidates[i]));
        combination.partials[combination.count] = search->candidates[i];
        combination.coefficients[combination.count++] = scaled;
        size = node_add(graph, size, node_unary(graph, OP_ABS, scaled));
    }
    size = node_if(graph, node_binary(graph, OP_EQUAL, size, NODE_ZERO), NODE_ONE, size);
    for (size_t i = 0; i < combination.count; i++)
        combination.coefficients[i] = node_divide(graph, combination.coefficients[i], size);
    Streams *streams = &search->site->streams;
    PDEC_PUSH(problem->arena, streams->combinations, streams->combination_count, combination);
    return size;
}

static void drop_candidates(const Search *search) {
    Problem *problem = search->problem;
    Site *site = search->site;
    Node *dropped = PDEC_MAKE(problem->arena, Node, site->call_count);
    size_t kept = 0, dropped_count = 0;
    for (size_t i = 0; i < site->call_count; i++) {
        if (is_candidate(search, node_info(problem->graph, site->calls[i])->partial))
            dropped[dropped_count++] = site->calls[i];
        else
            site->calls[kept++] = site->calls[i];
    }
    site->call_count = kept;
    nodes_substitute(problem->graph, search->components, search->component_count, dropped,
                     PDEC_MAKE(problem->arena, Node, dropped_count), dropped_count);
}

static void rewrite(const Search *search) {
    Problem *problem = search->problem;
    Graph *graph = problem->graph;
    const size_t first_output = problem->program.networks[search->site->network].first_output;
    Node *sizes = PDEC_MAKE(problem->arena, Node, search->form_count);
    for (size_t f = 0; f < search->form_count; f++)
        sizes[f] = add_combination(search, search->forms[f]);
    drop_candidates(search);
    Streams *streams = &search->site->streams;
    for (size_t i = 0; i < search->site->call_count; i++)
        streams_add(problem->arena, streams, node_info(graph, search->site->calls[i])->partial);
    streams_divide_combinations(problem->arena, streams);
    for (const Use *use = search->uses; use < search->uses + search->use_count; use++) {
        const Node stream = node_leaf(
            graph, OP_VARIABLE, search->site->first_variable + use->output * streams->combination_count + use->form);
        const Node scale = node_leaf(graph, OP_SCALING, 2 * (first_output + use->output) + 1);
        const Node share = node_multiply(graph, node_multiply(graph, use->factor, sizes[use->form]),
                                         node_multiply(graph, scale, stream));
        search->components[use->component] = node_add(graph, search->components[use->component], share);
    }
}

void site_collapse(Problem *problem, Site *site, Node *components, size_t count) {
    Search search = {.problem = problem,
                     .site = site,
                     .component_count = count,
                     .output_count = problem->program.networks[site->network].output_count};
    search.components = components;
    for (size_t i = 0; i < site->call_count; i++) {
        const PdecPartial partial = node_info(problem->graph, site->calls[i])->partial;
        if (!is_candidate(&search, partial) && can_collapse(&search, partial))
            PDEC_PUSH(problem->arena, search.candidates, search.candidate_count, partial);
    }
    for (size_t c = 0; c < count; c++)
        for (size_t o = 0; o < search.output_count; o++)
            find_use(&search, c, o);
    if (search.form_count && search.form_count < search.candidate_count)
        rewrite(&search);
}
