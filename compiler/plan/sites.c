#include "plan/sites.h"

#include "base/memory.h"
#include "plan/collapse.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLLAPSED_SITES = 16, /* beyond this they are an integral's nodes, and searching each would be quadratic */
    MOST_DESCRIBED_SITES = 4
};

static const PdecNetwork *network_of(const Problem *problem, const Site *site) {
    return &problem->program.networks[site->network];
}

static size_t find_site(const Problem *problem, const Sites *sites, Node call) {
    const NodeInfo *info = node_info(problem->graph, call);
    const size_t network = problem_network_of(problem, info->index);
    for (size_t i = sites->count; i-- > 0;)
        if (sites->sites[i].network == network &&
            memcmp(sites->sites[i].arguments, info->operands, info->arity * sizeof(Node)) == 0)
            return i;
    return PDEC_NONE;
}

/* Calls come oldest first, so those within a call's arguments have their sites already. */
static size_t add_site(Problem *problem, Sites *sites, Node call) {
    const NodeInfo *info = node_info(problem->graph, call);
    Site site = {.network = problem_network_of(problem, info->index), .arguments = info->operands};
    Walk inner = walk_leaves(problem->graph, info->operands, info->arity, READS_NETWORK);
    for (size_t i = 0; i < inner.count && sites->count; i++)
        site.stage = pdec_max(site.stage, sites->sites[find_site(problem, sites, inner.nodes[i])].stage + 1);
    walk_destroy(&inner);
    return PDEC_PUSH(problem->arena, sites->sites, sites->count, site);
}

static void sort_by_stage(Sites *sites) {
    for (size_t i = 1; i < sites->count; i++)
        for (Site *site = &sites->sites[i]; site > sites->sites && site[-1].stage > site->stage; site--) {
            const Site later = site[-1];
            site[-1] = *site;
            *site = later;
        }
}

/* Moving an argument that trains moves the call by its next derivative, so the adjoint reads that one too. */
static void add_streams(Problem *problem, Site *site, bool is_differentiated) {
    Streams *streams = &site->streams;
    streams_add(problem->arena, streams, (PdecPartial){});
    for (size_t i = 0; i < site->call_count; i++) {
        const NodeInfo *call = node_info(problem->graph, site->calls[i]);
        streams_add(problem->arena, streams, call->partial);
        for (size_t axis = 0; axis < call->arity && is_differentiated; axis++)
            if (node_reads(problem->graph, call->operands[axis], READS_TRAINABLE))
                streams_add(problem->arena, streams,
                            node_info(problem->graph, node_raise(problem->graph, site->calls[i], axis))->partial);
    }
    streams_add_below_combinations(problem->arena, streams);
    streams_sort(streams);
}

Sites sites_find(Problem *problem, Node *components, size_t count, bool is_differentiated) {
    Sites sites = {};
    bool collapses = !components_jump(problem->graph, components, count);
    Walk calls = walk_leaves(problem->graph, components, count, READS_NETWORK);
    for (size_t i = 0; i < calls.count; i++) {
        const size_t known = find_site(problem, &sites, calls.nodes[i]);
        const size_t index = known == PDEC_NONE ? add_site(problem, &sites, calls.nodes[i]) : known;
        Site *site = &sites.sites[index];
        PDEC_PUSH(problem->arena, site->calls, site->call_count, calls.nodes[i]);
        for (size_t axis = 0; axis < network_of(problem, site)->coordinate_count; axis++)
            collapses &= !node_reads(problem->graph, site->arguments[axis], READS_TRAINABLE);
    }
    walk_destroy(&calls);
    sort_by_stage(&sites);
    for (size_t i = 0; i < sites.count; i++) {
        Site *site = &sites.sites[i];
        site->first_variable = sites.variable_count;
        if (collapses && sites.count <= MOST_COLLAPSED_SITES)
            site_collapse(problem, site, components, count);
        sites.variable_count += network_of(problem, site)->output_count * site->streams.combination_count;
        add_streams(problem, site, is_differentiated);
    }
    return sites;
}

Node site_derivative_scale(const Problem *problem, const Site *site, PdecPartial partial) {
    Node scale = NODE_ONE;
    for (size_t i = 0, repeats = 0; i < partial.order; i++) {
        repeats = i > 0 && partial.axes[i - 1] == partial.axes[i] ? repeats + 1 : 1;
        scale = node_divide(problem->graph, node_scale(problem->graph, (double)repeats, scale),
                            problem_half_range(problem, network_of(problem, site)->coordinates[partial.axes[i]]));
    }
    return scale;
}

Node site_call(const Problem *problem, const Site *site, size_t output, PdecPartial partial) {
    const PdecNetwork *network = network_of(problem, site);
    return node_call(problem->graph, OP_CALL, network->first_output + output, partial, site->arguments,
                     network->coordinate_count);
}

static Node seed_of(const Problem *problem, const Site *site, const Node *arguments, Node feature,
                    PdecPartial partial) {
    Graph *graph = problem->graph;
    const PdecNetwork *network = network_of(problem, site);
    for (size_t i = 0; i < partial.order; i++)
        feature = node_derive(graph, feature, node_leaf(graph, OP_COORDINATE, network->coordinates[partial.axes[i]]));
    if (feature == NODE_ZERO)
        return feature;
    Node coordinates[PDEC_MAX_COORDINATES] = {};
    for (size_t axis = 0; axis < network->coordinate_count; axis++)
        coordinates[axis] = node_leaf(graph, OP_COORDINATE, network->coordinates[axis]);
    return node_divide(graph, node_substitute(graph, feature, coordinates, arguments, network->coordinate_count),
                       site_derivative_scale(problem, site, partial));
}

Node site_seed(const Problem *problem, const Site *site, const Node *arguments, Node feature, size_t stream) {
    const Streams *streams = &site->streams;
    if (stream < streams->partial_count)
        return seed_of(problem, site, arguments, feature, streams->partials[stream]);
    const Combination *combination = &streams->combinations[stream - streams->partial_count];
    Node sum = NODE_ZERO;
    for (size_t i = 0; i < combination->count; i++)
        sum = node_add(problem->graph, sum,
                       node_multiply(problem->graph, combination->coefficients[i],
                                     seed_of(problem, site, arguments, feature, combination->partials[i])));
    return sum;
}

static void print_partial(const Problem *problem, const Site *site, PdecPartial partial, FILE *stream) {
    fputs(partial.order ? "" : "value", stream);
    for (size_t i = 0; i < partial.order; i++)
        fputs(problem->program.coordinates[network_of(problem, site)->coordinates[partial.axes[i]]].name, stream);
}

static void print_site(const Problem *problem, const Site *site, FILE *stream) {
    const Streams *streams = &site->streams;
    fprintf(stream, "%s: %zu stream%s (", network_of(problem, site)->name, streams_count(streams),
            streams_count(streams) == 1 ? "" : "s");
    for (size_t s = 0; s < streams->partial_count; s++) {
        fputs(s ? ", " : "", stream);
        print_partial(problem, site, streams->partials[s], stream);
    }
    for (size_t i = 0; i < streams->combination_count; i++)
        for (size_t j = 0; j < streams->combinations[i].count; j++) {
            fputs(j ? " + " : ", ", stream);
            print_partial(problem, site, streams->combinations[i].partials[j], stream);
        }
    fputc(')', stream);
}

const char *sites_describe(const Problem *problem, const Sites *sites) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (size_t i = 0; i < pdec_min(sites->count, MOST_DESCRIBED_SITES); i++) {
        fputs(i ? "; " : "", stream);
        print_site(problem, &sites->sites[i], stream);
    }
    if (sites->count > MOST_DESCRIBED_SITES)
        fprintf(stream, "; and %zu more calls", sites->count - MOST_DESCRIBED_SITES);
    fputs(sites->count ? "" : "no network", stream);
    fclose(stream);
    const char *copy = pdec_arena_format(problem->arena, "%s", text);
    free(text);
    return copy;
}
