#include "model/network.h"

#include "base/memory.h"
#include "base/random.h"
#include "model/axes.h"
#include "model/call.h"
#include "model/constant.h"
#include "model/coordinate.h"
#include "model/expression.h"
#include "model/jump.h"
#include "model/option.h"
#include "model/scope.h"
#include "model/value.h"
#include "symbolic/operators.h"
#include "symbolic/walk.h"

#include <math.h>
#include <string.h>

enum {
    WIDEST_LAYER = 4096,
    MOST_LAYERS = 64,
    MOST_WEIGHTS = 20000000, /* training keeps about ten numbers for each */
    MOST_FEATURES = 512,
    FEATURE_PROBES = 256,
    PERIOD_PROBES = 16
};

typedef struct {
    const Checker *checker;
    uint64_t probe;
} Probe;

/* Each coordinate lies at one of its ends half of the time, where features mostly have their extremes. */
static double probe_value(const void *context, const NodeInfo *leaf, const double *) {
    const Probe *probe = context;
    const Checker *checker = probe->checker;
    if (leaf->op != OP_COORDINATE)
        return leaf->op == OP_CONSTANT ? checker->values[leaf->index] : NAN;
    const double low = constant_peek(checker, problem_low(checker->problem, leaf->index));
    const double high = constant_peek(checker, problem_high(checker->problem, leaf->index));
    const double share = 2 * pdec_uniform(probe->probe, leaf->index) - 0.5;
    return low + fmin(fmax(share, 0), 1) * (high - low);
}

/* The scale of a feature is worked out here, so it would not follow a trainer's `--set`. */
static void fix_feature(Checker *checker, Node feature) {
    Axes axes = {};
    axes_add(checker, &axes, &feature, 1);
    constant_fix(checker, feature);
    for (size_t c = 0; c < checker->program->coordinate_count; c++)
        if (axes.has[c]) {
            constant_fix(checker, problem_low(checker->problem, c));
            constant_fix(checker, problem_high(checker->problem, c));
        }
}

/* A feature that cannot be evaluated here, such as a field, is left as the user scaled it. */
static Node scale_feature(Checker *checker, Node feature) {
    fix_feature(checker, feature);
    double least = INFINITY, most = -INFINITY;
    for (uint64_t i = 0; i < FEATURE_PROBES; i++) {
        const double value = node_evaluate(checker->graph, feature, probe_value, &(Probe){checker, i});
        if (isfinite(value)) {
            least = fmin(least, value);
            most = fmax(most, value);
        }
    }
    if (!(most > least) || (least >= -1 && most <= 1 && most - least >= 1.5))
        return feature;
    Graph *graph = checker->graph;
    return node_scale(graph, 2 / (most - least), node_subtract(graph, feature, node_number(graph, (most + least) / 2)));
}

static Nodes scale_features(Checker *checker, const Node *features, size_t count) {
    Graph *graph = checker->graph;
    Node *scaled = PDEC_MAKE(checker->problem->arena, Node, 2 * count);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const NodeInfo *info = node_info(graph, features[i]);
        if (info->op != OP_COORDINATE) {
            scaled[total++] = scale_feature(checker, features[i]);
            continue;
        }
        const Node half = problem_half_range(checker->problem, info->index);
        const Node middle = node_add(graph, problem_low(checker->problem, info->index), half);
        const Node unit =
            node_multiply(graph, node_subtract(graph, features[i], middle), node_divide(graph, NODE_ONE, half));
        if (checker->program->coordinates[info->index].periodic) {
            scaled[total++] = node_unary(graph, OP_COS, node_scale(graph, M_PI, unit));
            scaled[total++] = node_unary(graph, OP_SIN, node_scale(graph, M_PI, unit));
        } else {
            scaled[total++] = unit;
        }
    }
    return (Nodes){scaled, total};
}

static bool repeats_along(Checker *checker, Node feature, size_t c) {
    Graph *graph = checker->graph;
    const Node coordinate = node_leaf(graph, OP_COORDINATE, c);
    const Node later = node_add(graph, coordinate, node_scale(graph, 2, problem_half_range(checker->problem, c)));
    const Node shifted = node_substitute(graph, feature, &coordinate, &later, 1);
    double size = 0, change = 0;
    for (uint64_t i = 0; i < PERIOD_PROBES && shifted != feature; i++) {
        const double value = node_evaluate(graph, feature, probe_value, &(Probe){checker, i});
        size = fmax(size, fabs(value));
        change = fmax(change, fabs(node_evaluate(graph, shifted, probe_value, &(Probe){checker, i}) - value));
    }
    return change <= 1e-9 * size;
}

/* A network is periodic just if its features are. */
static Nodes require_periodic(Checker *checker, const Expr *expr, Nodes features) {
    const PdecProgram *program = checker->program;
    for (size_t c = 0; c < program->coordinate_count; c++)
        for (size_t i = 0; program->coordinates[c].periodic && i < features.count; i++)
            if (!repeats_along(checker, features.nodes[i], c))
                checker_fail(checker, expr, "list the coordinate on its own, or use a sine or cosine with its period",
                             "these features do not repeat along `%s`, which is periodic",
                             program->coordinates[c].name);
    return features;
}

static Nodes stated_features(Checker *checker, const Expr *expr, const PdecNetwork *network) {
    const Value value = jump_strip_all(checker, evaluate_numbers(checker, expr));
    Axes axes = {};
    axes_add(checker, &axes, value.nodes, value_size(value));
    for (size_t i = 0; i < network->coordinate_count; i++)
        axes.has[network->coordinates[i]] = false;
    Walk walk = walk_create(checker->graph, value.nodes, value_size(value), nullptr, nullptr);
    const size_t steps = walk.count * value_size(value) * FEATURE_PROBES / 16;
    walk_destroy(&walk);
    if (value_reads(checker, value, READS_TRAINABLE | READS_INPUT) || axes_have_any(&axes))
        checker_fail(checker, expr, "write them in the coordinates that the network takes",
                     "a network's features can read only its own coordinates and constants");
    else if (value_size(value) > MOST_FEATURES)
        checker_fail(checker, expr, nullptr, "a network has at most %d features", MOST_FEATURES);
    else if (checker_spend(checker, expr, steps))
        return require_periodic(checker, expr, scale_features(checker, value.nodes, value_size(value)));
    return (Nodes){};
}

static void read_layers(Checker *checker, const Expr *expr, PdecNetwork *network) {
    const Value layers = constant_evaluate(checker, expr, "`layers`");
    size_t *widths = PDEC_MAKE(checker->problem->arena, size_t, value_size(layers));
    bool is_valid = layers.rank < 2 && layers.rows <= MOST_LAYERS;
    for (size_t i = 0; is_valid && i < layers.rows; i++) {
        const double width = constant_fix(checker, layers.nodes[i]);
        is_valid = width >= 1 && width <= WIDEST_LAYER && width == round(width);
        widths[i] = is_valid ? (size_t)width : 0;
    }
    if (!is_valid)
        checker_fail(checker, expr, "list the hidden layers, as in `layers = [20, 20]`",
                     "`layers` takes up to %d whole numbers from 1 to %d", MOST_LAYERS, WIDEST_LAYER);
    network->widths = widths;
    network->depth = is_valid ? layers.rows : 0;
}

static Node read_activation(Checker *checker, const Expr *expr) {
    const Value argument = value_number(checker, node_leaf(checker->graph, OP_VARIABLE, 0));
    const char *name = checker_source(checker, expr);
    const Symbol *symbol = scope_find(checker, name);
    const Op op = operator_find(name);
    if (!symbol && op != OP_COUNT && operator_info(op)->arity == 1)
        return node_unary(checker->graph, op, argument.nodes[0]);
    if (!symbol || symbol->kind < SYMBOL_LET || symbol->arity != 1) {
        checker_fail(checker, expr,
                     strcmp(name, "relu") == 0
                         ? "`relu` has no second derivative to train on: `softplus` is its smooth form"
                         : "use `tanh`, `sin`, `swish`, `softplus`, `sigmoid`, `gelu`, or a `let` of one argument",
                     "unknown activation `%s`", name);
        return NODE_ZERO;
    }
    const Value value = jump_strip_all(checker, call_symbol(checker, expr, symbol, &argument));
    if (value.kind && (value.kind != VALUE_NUMBERS || value.rank > 0 || !value_reads(checker, value, READS_VARIABLE) ||
                       value_reads(checker, value, READS_POINT | READS_TRAINABLE | READS_EXTERNAL)))
        checker_fail(checker, expr, "write one such as `let wave(s) = sin(2*s)`",
                     "an activation must be a number made of its argument and constants alone");
    return value.kind ? value.nodes[0] : NODE_ZERO;
}

static void read_shape(Checker *checker, const Expr *shape, PdecNetwork *network, NetworkForm *form) {
    enum {
        LAYERS,
        ACTIVATION,
        INPUTS,
        FOURIER,
        GATES,
        OPTION_COUNT
    };
    static const char *const names[] = {"layers", "activation", "inputs", "fourier", "gates", nullptr};
    const Expr *options[OPTION_COUNT];
    if (shape->kind > EXPR_CALL || !shape->text || strcmp(shape->text, "mlp") != 0) {
        checker_fail(checker, shape, "write `mlp(layers = [20, 20], activation = tanh)`; a known function is a `let`",
                     "expected the shape of a network");
        return;
    }
    options_sort(checker, shape->operands, "`mlp`", names, options);
    if (options[LAYERS])
        read_layers(checker, options[LAYERS], network);
    if (options[ACTIVATION] || options[LAYERS]) {
        const Node argument = node_leaf(checker->graph, OP_VARIABLE, 0);
        form->has_activation = true;
        form->activation = options[ACTIVATION] ? read_activation(checker, options[ACTIVATION])
                                               : node_unary(checker->graph, OP_TANH, argument);
        network->activation = options[ACTIVATION] ? expr_source(checker->problem->arena, options[ACTIVATION]) : "tanh";
    }
    form->has_inputs = options[INPUTS];
    if (options[INPUTS])
        form->features = stated_features(checker, options[INPUTS], network);
    if (options[GATES])
        form->gates = stated_features(checker, options[GATES], network);
    long frequencies = 0;
    if (options[FOURIER])
        constant_integer(checker, options[FOURIER], "`fourier`", 0, WIDEST_LAYER / 2, &frequencies);
    network->fourier_count = (size_t)frequencies;
}

static void check_reach(Checker *checker, const Binding *binding, const PdecNetwork *network, const NetworkForm *form) {
    Axes axes = {};
    axes_add(checker, &axes, form->features.nodes, form->features.count);
    axes_add(checker, &axes, form->gates.nodes, form->gates.count);
    for (size_t i = 0; i < network->coordinate_count && checker->error_count == 0; i++)
        if (!axes.has[network->coordinates[i]])
            checker_warn(checker, binding->parameters.items[i], "`inputs` replace the coordinates: list it there too",
                         TEXT("the network cannot vary with `%s`", binding->parameters.items[i]->text));
}

/* A network of free shape counts its Fourier layer alone. */
static size_t stated_weights(const PdecNetwork *network) {
    size_t inputs = network->fourier_count ? 2 * network->fourier_count : network->feature_count;
    size_t count = 2 * network->fourier_count * (network->feature_count + 1);
    for (size_t l = 0; l < network->depth; inputs = network->widths[l++])
        count += (inputs + 1 + (network->gate_count ? network->gate_count + 1 : 0)) * network->widths[l];
    return count + (network->depth ? (inputs + 1) * network->output_count : 0);
}

static void count_weights(Checker *checker, const Expr *shape, PdecNetwork *network) {
    network->weight_count = stated_weights(network);
    const size_t total = checker->weight_count + network->weight_count;
    if (total <= MOST_WEIGHTS)
        checker->weight_count = total;
    else
        checker_fail(checker, shape, "use fewer or narrower layers: a few thousand weights solve most problems",
                     "this brings the networks to %zu weights, and the most is %d", total, MOST_WEIGHTS);
}

static void add_network(Checker *checker, const Binding *binding, const size_t *coordinates, const Node *arguments) {
    Problem *problem = checker->problem;
    PdecProgram *program = checker->program;
    const char **outputs = PDEC_MAKE(problem->arena, const char *, binding->names.count);
    PdecNetwork network = {.outputs = outputs,
                           .output_count = binding->names.count,
                           .first_output = program->output_total,
                           .coordinates = coordinates,
                           .coordinate_count = binding->parameters.count,
                           .span = binding->names.items[0]->span};
    for (size_t i = 0; i < network.output_count; i++) {
        outputs[i] = checker_keep(checker, binding->names.items[i]->text);
        network.name = i ? pdec_arena_format(problem->arena, "%s_%s", network.name, outputs[i]) : outputs[i];
    }
    NetworkForm form = {.features = scale_features(checker, arguments, network.coordinate_count)};
    if (binding->value)
        read_shape(checker, binding->value, &network, &form);
    check_reach(checker, binding, &network, &form);
    network.feature_count = form.features.count;
    network.gate_count = form.gates.count;
    count_weights(checker, binding->value, &network);
    size_t form_count = program->network_count;
    PDEC_PUSH(problem->arena, problem->networks, form_count, form);
    PDEC_PUSH(problem->arena, program->networks, program->network_count, network);
}

void network_declare(Checker *checker, const Binding *binding) {
    Symbol symbol = {
        .kind = SYMBOL_NETWORK, .signature = coordinates_named(checker, binding->parameters), .binding = binding};
    Node arguments[PDEC_MAX_COORDINATES];
    if (symbol.signature && names_are_distinct(checker, binding->names))
        symbol.arity = binding->parameters.count;
    for (size_t i = 0; i < symbol.arity; i++)
        arguments[i] = node_leaf(checker->graph, OP_COORDINATE, symbol.signature[i]);
    if (symbol.arity)
        add_network(checker, binding, symbol.signature, arguments);
    for (size_t i = 0; i < binding->names.count && checker_spend(checker, binding->names.items[i], 1); i++) {
        if (symbol.arity)
            symbol.value = value_number(checker, node_call(checker->graph, OP_CALL, checker->program->output_total++,
                                                           (PdecPartial){}, arguments, symbol.arity));
        scope_declare(checker, binding->names.items[i], symbol);
    }
}
