#include "model/output.h"

#include "model/audit.h"
#include "model/axes.h"
#include "model/calculus.h"
#include "model/call.h"
#include "model/expression.h"
#include "model/input.h"
#include "model/jump.h"
#include "model/place.h"
#include "model/scope.h"
#include "model/value.h"

#include <string.h>

static const char *component_name(Checker *checker, const char *name, Value value, size_t index) {
    PdecArena *arena = checker->problem->arena;
    if (value.rank == 2)
        return pdec_arena_format(arena, "%s[%zu][%zu]", name, index / value.columns + 1, index % value.columns + 1);
    return value.rank ? pdec_arena_format(arena, "%s[%zu]", name, index + 1) : checker_keep(checker, name);
}

static void add_output(Checker *checker, const char *name, Node node, const Node *refined, const Expr *at) {
    const PdecSpan span = checker_span(checker, at);
    PlaceDraft draft = {.where = NODE_ONE, .spans_no_more = true};
    axes_add(checker, &draft.axes, &node, 1);
    /* The verdict estimates the errors of the program's own outputs. */
    const bool is_differentiated = checker->request->output_count == 0;
    PdecOutput output = {.name = name,
                         .kernel = problem_add_kernel(checker->problem, &node, 1, is_differentiated, PDEC_NONE),
                         .place = place_draft(checker, place_without_table(PDEC_INTERIOR, span), draft),
                         .span = span};
    output.refined = refined ? problem_add_kernel(checker->problem, refined, 1, false, output.kernel) : PDEC_NONE;
    PDEC_PUSH(checker->problem->arena, checker->program->outputs, checker->program->output_count, output);
    audit_output(checker, at, &output);
}

static void add_expression(Checker *checker, const Expr *item) {
    for (size_t i = 0; item->kind == EXPR_LIST && i < item->operands.count; i++)
        add_expression(checker, expr_operand(item, i));
    if (item->kind == EXPR_LIST)
        return;
    const Expr *expr = expr_is_naming(item) ? expr_operand(item, 1) : item;
    const size_t quadratures = checker->quadrature_count;
    const Value value = jump_strip_all(checker, evaluate_numbers(checker, expr));
    Value refined = POISON;
    if (value.kind && checker->quadrature_count > quadratures) {
        checker->quadrature = QUADRATURE_DOUBLED;
        refined = jump_strip_all(checker, evaluate_numbers(checker, expr));
        checker->quadrature = QUADRATURE_STATED;
    }
    if (!inputs_check(checker, expr, value.nodes, value_size(value), false, false) ||
        !calculus_check_streams(checker, expr, value.nodes, value_size(value)))
        return;
    const char *name = checker_source(checker, expr_is_naming(item) ? expr_operand(item, 0) : item);
    for (size_t i = 0; i < value_size(value) && checker_spend(checker, item, 1000); i++)
        add_output(checker, component_name(checker, name, value, i), value.nodes[i],
                   refined.kind ? &refined.nodes[i] : nullptr, item);
}

static void read_replaced(Checker *checker, const Expr *item) {
    if (item->kind != EXPR_LIST)
        evaluate(checker, expr_is_naming(item) ? expr_operand(item, 1) : item);
    for (size_t i = 0; item->kind == EXPR_LIST && i < item->operands.count; i++)
        read_replaced(checker, expr_operand(item, i));
}

/* Two columns of one name could not be told apart. Any other name may head a column, but keeps its own meaning. */
static void check_taken_name(Checker *checker, const Expr *item, const Symbol *symbol) {
    const Expr *name = expr_operand(item, 0), *value = expr_operand(item, 1);
    if (value->kind == EXPR_NAME && strcmp(value->text, name->text) == 0)
        return;
    if (symbol->is_output || symbol->kind == SYMBOL_COORDINATE)
        checker_fail(checker, name, "choose another name", "the results already have a column `%s`", name->text);
    else
        checker_warn(
            checker, name, "choose another name",
            TEXT("`%s` is already declared, so in `pdec eval` and further down it is not this output", name->text));
}

static void declare_name(Checker *checker, const Expr *item) {
    const Symbol *symbol = scope_find(checker, expr_operand(item, 0)->text);
    const Binding binding = {.names = {item->operands.items, 1}, .value = expr_operand(item, 1)};
    if (symbol)
        check_taken_name(checker, item, symbol);
    else
        let_declare(checker, pdec_arena_copy(checker->arena, &binding, 1, sizeof binding), true);
}

/* `output speed = ...` also declares `speed`, for later statements and for `eval`. */
void output_declare(Checker *checker, const Statement *statement) {
    for (size_t i = 0; i < statement->body.count; i++) {
        const Expr *item = statement->body.items[i];
        /* Outputs that are replaced are still read, so that files and externals keep their indices. */
        if (checker->request->output_count == 0)
            add_expression(checker, item);
        else
            read_replaced(checker, item);
        if (expr_is_naming(item))
            declare_name(checker, item);
    }
}

static void add_network_outputs(Checker *checker) {
    const PdecProgram *program = checker->program;
    for (size_t n = 0; n < program->network_count; n++)
        for (size_t i = 0; i < program->networks[n].output_count; i++) {
            const char *name = program->networks[n].outputs[i];
            const Symbol *symbol = scope_find(checker, name);
            add_output(checker, name, symbol->value.nodes[0], nullptr, symbol->declaration);
        }
}

/* The verdict reads the networks themselves, whatever the program outputs. */
static void add_network_kernel(Checker *checker, PdecNetwork *network) {
    Node *values = PDEC_MAKE(checker->arena, Node, network->output_count);
    for (size_t i = 0; i < network->output_count; i++)
        values[i] = scope_find(checker, network->outputs[i])->value.nodes[0];
    PlaceDraft draft = {.where = NODE_ONE};
    axes_add(checker, &draft.axes, values, network->output_count);
    network->kernel = problem_add_kernel(checker->problem, values, network->output_count, true, PDEC_NONE);
    network->place = place_draft(checker, place_without_table(PDEC_INTERIOR, network->span), draft);
}

void outputs_close(Checker *checker) {
    for (size_t i = 0; i < checker->request->output_count; i++) {
        const Expr *expr = checker_parse(checker, "expression", checker->request->outputs[i]);
        if (expr)
            add_expression(checker, expr);
    }
    if (checker->program->output_count == 0 && checker->error_count == 0)
        add_network_outputs(checker);
    for (size_t n = 0; n < checker->program->network_count && checker->error_count == 0; n++)
        add_network_kernel(checker, &checker->program->networks[n]);
}
