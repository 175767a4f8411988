#include "model/describe.h"

#include "symbolic/print.h"

#include <stdlib.h>

static void print_component(FILE *stream, const char *name, bool is_vector, size_t index) {
    fputs(name, stream);
    if (is_vector)
        fprintf(stream, "[%zu]", index + 1);
}

static void print_constant(const PdecProgram *program, size_t scalar, FILE *stream) {
    const PdecConstant *constant = program->constants;
    while (scalar >= constant->first + constant->size)
        constant++;
    print_component(stream, constant->name, constant->is_vector, scalar - constant->first);
}

static void print_unknown(const PdecProgram *program, size_t index, FILE *stream) {
    const PdecUnknown *unknown = program->unknowns;
    while (index >= unknown->first + unknown->size)
        unknown++;
    print_component(stream, unknown->name, unknown->is_vector, index - unknown->first);
}

/* Says whether the arguments differ from the function's own coordinates. */
static bool print_call(const Problem *problem, const NodeInfo *call, const char *name, const size_t *coordinates,
                       FILE *stream) {
    fputs(name, stream);
    for (size_t i = 0; coordinates && i < call->partial.order; i++)
        fprintf(stream, "%s%s", i ? "" : "_", problem->program.coordinates[coordinates[call->partial.axes[i]]].name);
    for (size_t i = 0; coordinates && i < call->arity; i++) {
        const NodeInfo *argument = node_info(problem->graph, call->operands[i]);
        if (argument->op != OP_COORDINATE || argument->index != coordinates[i])
            return true;
    }
    return !coordinates;
}

static const char *output_name(const Problem *problem, size_t output) {
    const PdecNetwork *network = &problem->program.networks[problem_network_of(problem, output)];
    return network->outputs[output - network->first_output];
}

static size_t rank_in_space(const PdecProgram *program, size_t coordinate) {
    size_t rank = 0;
    for (size_t c = 0; c < coordinate; c++)
        rank += program->coordinates[c].role == PDEC_SPACE;
    return rank;
}

static void print_input(const Problem *problem, const PdecInput *input, FILE *stream) {
    if (input->kind == PDEC_COLUMN)
        fprintf(stream, "\"%s\"", input->column);
    else if (input->kind == PDEC_NORMAL)
        print_component(stream, "normal", true, rank_in_space(&problem->program, input->axis));
    else
        fprintf(stream, "integral(%s over %s)",
                describe_node(problem, problem->kernels[input->kernel].components.nodes[0]),
                problem->program.places[input->place].region == PDEC_BOUNDARY ? "boundary" : "domain");
}

static bool print_leaf(const void *context, const NodeInfo *leaf, FILE *stream) {
    const Problem *problem = context;
    const PdecProgram *program = &problem->program;
    switch (leaf->op) {
    case OP_CALL:
        return print_call(problem, leaf, output_name(problem, leaf->index), problem_callee(problem, leaf)->coordinates,
                          stream);
    case OP_EXTERNAL:
        return print_call(problem, leaf, program->externals[leaf->index].name,
                          program->externals[leaf->index].coordinates, stream);
    case OP_CONSTANT:
        print_constant(program, leaf->index, stream);
        break;
    case OP_UNKNOWN:
        print_unknown(program, leaf->index, stream);
        break;
    case OP_SCALING:
        fprintf(stream, "%s(%s)", leaf->index % 2 ? "scale" : "offset", output_name(problem, leaf->index / 2));
        break;
    case OP_COORDINATE:
        fputs(program->coordinates[leaf->index].name, stream);
        break;
    case OP_VARIABLE:
        fputc('s', stream);
        break;
    default:
        print_input(problem, &program->inputs[leaf->index], stream);
    }
    return false;
}

const char *describe_node(const Problem *problem, Node node) {
    char *text = node_print(problem->graph, node, print_leaf, problem);
    const char *kept = pdec_arena_format(problem->arena, "%s", text);
    free(text);
    return kept;
}

const char *describe_place(const Problem *problem, size_t place) {
    static const char *const regions[] = {[PDEC_INTERIOR] = "the domain",
                                          [PDEC_BOUNDARY] = "the boundary",
                                          [PDEC_FIRST_TIME] = "the domain at the first time",
                                          [PDEC_LAST_TIME] = "the domain at the last time"};
    const PdecPlace *own = &problem->program.places[place];
    const char *text = regions[own->region];
    if (own->file != PDEC_NONE)
        text = pdec_arena_format(problem->arena, "the rows of %s", problem->program.files[own->file].path);
    if (problem->wheres[place] == NODE_ONE)
        return text;
    return pdec_arena_format(problem->arena, "%s where %s", text, describe_node(problem, problem->wheres[place]));
}
