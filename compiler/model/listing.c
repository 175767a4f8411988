#include "model/listing.h"

#include "base/memory.h"
#include "model/describe.h"
#include "syntax/tree.h"

#include <string.h>

enum {
    SHOWN_COMPONENTS = 6
};

static void print_values(FILE *stream, const Problem *problem, const size_t *scalars, size_t first, size_t size,
                         bool is_vector) {
    fputs(is_vector ? "[" : "", stream);
    for (size_t i = 0; i < pdec_min(size, SHOWN_COMPONENTS); i++)
        fprintf(stream, "%s%.10g", i ? ", " : "",
                problem_value(problem, problem->scalars[scalars ? scalars[i] : first + i]));
    if (size > SHOWN_COMPONENTS)
        fprintf(stream, ", ... %zu in all", size);
    fputs(is_vector ? "]" : "", stream);
}

static void print_range(FILE *stream, const Problem *problem, size_t low, size_t high) {
    fputs(" in ", stream);
    print_values(stream, problem, (const size_t[]){low, high}, 0, 2, true);
}

static void print_network(FILE *stream, const PdecProgram *program, const PdecNetwork *network) {
    fputs(network->output_count > 1 ? "network [" : "network ", stream);
    for (size_t i = 0; i < network->output_count; i++)
        fprintf(stream, "%s%s", i ? ", " : "", network->outputs[i]);
    fputs(network->output_count > 1 ? "](" : "(", stream);
    for (size_t i = 0; i < network->coordinate_count; i++)
        fprintf(stream, "%s%s", i ? ", " : "", program->coordinates[network->coordinates[i]].name);
    fputs(network->depth ? "), layers" : "), sized while training", stream);
    for (size_t i = 0; i < network->depth; i++)
        fprintf(stream, " %zu", network->widths[i]);
    if (network->activation)
        fprintf(stream, ", activation %s", network->activation);
    fputc('\n', stream);
}

void listing_declarations(FILE *stream, const Problem *problem) {
    static const char *const roles[] = {[PDEC_SPACE] = "space", [PDEC_TIME] = "time", [PDEC_PARAMETER] = "parameter"};
    const PdecProgram *program = &problem->program;
    for (size_t i = 0; i < program->constant_count; i++) {
        const PdecConstant *constant = &program->constants[i];
        fprintf(stream, "const %s = ", constant->name);
        print_values(stream, problem, nullptr, constant->first, constant->size, constant->is_vector);
        fputs(constant->fixes_shape ? ", fixed when compiling\n" : "\n", stream);
    }
    for (size_t i = 0; i < program->coordinate_count; i++) {
        const PdecCoordinate *coordinate = &program->coordinates[i];
        fprintf(stream, "%s %s", roles[coordinate->role], coordinate->name);
        print_range(stream, problem, coordinate->low, coordinate->high);
        fputs(coordinate->periodic ? " periodic\n" : "\n", stream);
    }
    if (problem->domain != NODE_ONE)
        fprintf(stream, "domain %s\n", describe_node(problem, problem->domain));
    for (size_t i = 0; i < program->unknown_count; i++) {
        const PdecUnknown *unknown = &program->unknowns[i];
        fprintf(stream, "unknown %s = ", unknown->name);
        print_values(stream, problem, unknown->guesses, 0, unknown->size, unknown->is_vector);
        if (unknown->low != PDEC_NONE)
            print_range(stream, problem, unknown->low, unknown->high);
        fputc('\n', stream);
    }
    for (size_t i = 0; i < program->network_count; i++)
        print_network(stream, program, &program->networks[i]);
}

static const char *describe_component(const Problem *problem, const PdecTerm *term, size_t c) {
    const Node *components = problem->kernels[term->kernel].components.nodes;
    const char *left = describe_node(problem, components[c]);
    if (term->kind == PDEC_REFERENCE)
        return pdec_arena_format(problem->arena, "%s = %s", left,
                                 describe_node(problem, components[term->component_count + c]));
    if (term->kind == PDEC_MINIMIZE)
        return left;
    return pdec_arena_format(problem->arena, "%s %s 0", left, term->is_inequality[c] ? "<=" : "=");
}

void listing_term(FILE *stream, const Problem *problem, size_t term, size_t width) {
    const PdecTerm *own = &problem->program.terms[term];
    const char *kind = keyword_name((Keyword)own->kind);
    if (strncmp(own->name, kind, strlen(kind)) == 0)
        fprintf(stream, "%s\n", own->name);
    else
        fprintf(stream, "%s %s\n", kind, own->name);
    bool fits = true;
    for (size_t c = 0; fits && c < own->component_count; c++)
        fits = strlen(describe_component(problem, own, c)) <= width;
    for (size_t c = 0; fits && c < own->component_count; c++)
        fprintf(stream, "  %s\n", describe_component(problem, own, c));
    if (!fits)
        fprintf(stream, "  as written: %s\n", text_on_one_line(problem->arena, problem->program.text, own->span));
}

void listing_outputs(FILE *stream, const Problem *problem, size_t width) {
    for (size_t i = 0; i < problem->program.output_count; i++) {
        const PdecOutput *output = &problem->program.outputs[i];
        const char *value = describe_node(problem, problem->kernels[output->kernel].components.nodes[0]);
        fprintf(stream, "output %s", output->name);
        if (strcmp(output->name, value) != 0 && strlen(value) <= width)
            fprintf(stream, " = %s", value);
        fputc('\n', stream);
    }
}
