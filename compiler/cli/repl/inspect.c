/* Expressions of the program and its weights: their forms, values, tables and pictures. Each is compiled as the output
 * of the program's declarations alone, which is quicker than with the terms. */
#include "base/memory.h"
#include "cli/repl/prompt.h"
#include "cli/repl/rewrite.h"
#include "cli/view.h"
#include "model/describe.h"
#include "points/domain.h"
#include "syntax/parse.h"
#include "train/start.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr double quadrature_tolerance = 1e-6;

/* Without an expression, the program's own outputs stand. */
static CheckRequest request_for(const Prompt *prompt, const char *expression) {
    const Outline outline = prompt_outline(prompt);
    const char **outputs = PDEC_MAKE(prompt->arena, const char *, 1);
    outputs[0] = expression;
    return (CheckRequest){.file = {prompt->state.path, rewrite_declarations(&outline)},
                          .outputs = outputs,
                          .output_count = expression != nullptr,
                          .is_partial = true};
}

/* A network without weights that the kernel reads, itself or through its integrals; or PDEC_NONE. */
static size_t find_untrained(const Weights *weights, const Outline *outline, const PdecProgram *program, size_t index) {
    const PdecKernel *kernel = &program->kernels[index];
    for (size_t s = 0; s < kernel->site_count; s++)
        if (!weights_have_network(weights, program, outline, kernel->sites[s].network))
            return kernel->sites[s].network;
    size_t network = PDEC_NONE;
    for (size_t i = 0; i < kernel->input_count && network == PDEC_NONE; i++)
        if (program->inputs[kernel->inputs[i]].kind == PDEC_INTEGRAL)
            network = find_untrained(weights, outline, program, program->inputs[kernel->inputs[i]].kernel);
    return network;
}

static bool has_weights(Prompt *prompt, const PdecProgram *program) {
    const Outline outline = prompt_outline(prompt);
    for (size_t o = 0; o < program->output_count; o++) {
        const size_t network = find_untrained(prompt->state.weights, &outline, program, program->outputs[o].kernel);
        if (network != PDEC_NONE)
            return prompt_fail(
                prompt, "`train` first", "the network `%s` has no weights yet",
                outline_slice(&outline, outline_find(&outline, program->networks[network].outputs[0])->span));
    }
    return true;
}

/* What has not been trained is a network that nothing reads, or an unknown at its first guess. */
static PdecModel *current_model(const Prompt *prompt, const PdecInstance *instance) {
    const PdecProgram *program = instance->program;
    PdecLayer *heads = PDEC_MAKE(prompt->arena, PdecLayer, program->network_count);
    for (size_t n = 0; n < program->network_count; n++)
        heads[n] = (PdecLayer){.network = n, .outputs = program->networks[n].output_count, .activation = PDEC_HEAD};
    PdecModel *rest = pdec_model_create(program, heads, program->network_count);
    for (size_t u = 0; u < program->unknown_count; u++)
        for (size_t i = 0; i < program->unknowns[u].size; i++)
            rest->weights[program->unknowns[u].first + i] = pdec_scalar(instance, program->unknowns[u].guesses[i]);
    const Outline outline = prompt_outline(prompt);
    PdecModel *model = weights_apply(prompt->state.weights, &outline, rest);
    pdec_model_destroy(rest);
    pdec_clamp_unknowns(instance, model);
    return model;
}

static bool load(Prompt *prompt, Solution *solution) {
    PdecDiagnostics *diagnostics = &prompt->diagnostics;
    if (!(solution->compiled = compile(&solution->request, PDEC_F64, pdec_isa_of_host(), diagnostics)))
        return false;
    const PdecProgram *program = solution->compiled->program;
    if (!has_weights(prompt, program))
        return false;
    if (program->output_count == 0)
        return prompt_fail(prompt, "give an expression, or declare a `network`", "the program has no outputs");
    if (!(solution->instance = pdec_instance_create(program, solution->compiled->code, nullptr, nullptr, diagnostics)))
        return false;
    solution->model = current_model(prompt, solution->instance);
    return solution_start(solution, diagnostics);
}

static Solution *open_solution(Prompt *prompt, const char *expression) {
    Solution *solution = PDEC_NEW(Solution, 1);
    solution->request = request_for(prompt, expression);
    if (load(prompt, solution))
        return solution;
    solution_close(solution);
    return nullptr;
}

/* ---- One expression ---- */

/* Under a name, a list stays one value, and its components' names tell its shape. */
static const char *named(Prompt *prompt, const char *expression) {
    return pdec_arena_format(prompt->arena, "value = (%s\n)", expression);
}

/* The first check locates mistakes in the text as it was typed. */
static Problem *check_expression(Prompt *prompt, const char *expression) {
    CheckRequest request = request_for(prompt, expression);
    Problem *problem = live_check(&request, &prompt->diagnostics);
    if (!problem)
        return nullptr;
    problem_destroy(problem);
    request = request_for(prompt, named(prompt, expression));
    return live_check(&request, &prompt->diagnostics);
}

static void print_components(const PdecProgram *program, const char *const *texts) {
    const char *last = program->outputs[program->output_count - 1].name;
    const char *first_index = strchr(last, '['), *last_index = strrchr(last, '[');
    const size_t rank = (size_t)(first_index != nullptr) + (first_index != last_index);
    const size_t columns = last_index ? strtoul(last_index + 1, nullptr, 10) : 1;
    printf("%.*s", (int)rank, "[[");
    for (size_t o = 0; o < program->output_count; o++) {
        if (o)
            fputs(o % columns ? ", " : "],\n [", stdout);
        fputs(texts[o], stdout);
    }
    printf("%.*s\n", (int)rank, "]]");
}

static void print_form(const Problem *problem) {
    const PdecProgram *program = &problem->program;
    const char **texts = PDEC_MAKE(problem->arena, const char *, program->output_count);
    for (size_t o = 0; o < program->output_count; o++)
        texts[o] = describe_node(problem, problem->kernels[program->outputs[o].kernel].components.nodes[0]);
    print_components(program, texts);
}

/* An integral that cancels to nothing is not held to digits of its own. */
static void check_quadrature(Prompt *prompt, const Solution *solution, const PdecOutput *output, double value) {
    const PdecEvaluator finer = pdec_evaluator_create(solution->instance, solution->engine, output->place,
                                                      output->refined, &prompt->diagnostics);
    if (!finer.source)
        return;
    const double other = pdec_evaluator_number(&finer);
    if (fabs(other - value) > quadrature_tolerance * (fabs(value) + quadrature_tolerance))
        pdec_report(&prompt->diagnostics, (PdecMessage){.is_warning = true, .help = "give the integral more `nodes`"},
                    "with twice as many nodes the value is %.15g", other);
    pdec_evaluator_destroy(&finer);
}

static void print_numbers(Prompt *prompt, const Solution *solution) {
    const PdecProgram *program = solution->compiled->program;
    const char **texts = PDEC_MAKE(prompt->arena, const char *, program->output_count);
    for (size_t o = 0; o < program->output_count; o++) {
        const double value = pdec_evaluator_number(&solution->outputs->evaluators[o]);
        texts[o] = isnan(value) ? "nan" : pdec_arena_format(prompt->arena, "%.15g", value + 0.0);
        if (program->outputs[o].refined != PDEC_NONE)
            check_quadrature(prompt, solution, &program->outputs[o], value);
    }
    print_components(program, texts);
}

static bool print_value(Prompt *prompt, const char *expression) {
    Solution *solution = open_solution(prompt, named(prompt, expression));
    if (!solution)
        return false;
    bool has_value = true;
    for (size_t c = 0; c < solution->outputs->column_count && has_value; c++) {
        const PdecEvaluator *strays = solution->outputs->evaluators[c].strays;
        if (strays && pdec_evaluator_number(strays) > 0)
            has_value = prompt_fail(prompt, PDEC_STRAY_HELP, "`%s` calls a network outside the domain", expression);
    }
    if (has_value)
        print_numbers(prompt, solution);
    solution_close(solution);
    return has_value;
}

static bool varies(const PdecProgram *program) {
    for (size_t o = 0; o < program->output_count; o++)
        for (size_t c = 0; c < program->coordinate_count; c++)
            if (program->places[program->outputs[o].place].uses[c])
                return true;
    return false;
}

bool prompt_evaluate(Prompt *prompt, const char *argument) {
    const Expr *expr = syntax_parse_expression(prompt->arena, (PdecText){"input", argument}, &prompt->diagnostics);
    if (expr && expr->kind == EXPR_EQUAL)
        return prompt_assign(prompt, expr);
    Problem *problem = expr ? check_expression(prompt, argument) : nullptr;
    if (!problem)
        return false;
    const bool has_value = !varies(&problem->program);
    if (!has_value)
        print_form(problem);
    problem_destroy(problem);
    return !has_value || print_value(prompt, argument);
}

bool prompt_expand(Prompt *prompt, const char *argument) {
    Problem *problem = check_expression(prompt, argument);
    if (!problem)
        return false;
    print_form(problem);
    problem_destroy(problem);
    return true;
}

/* ---- Tables and pictures ---- */

static Solution *open_subject(Prompt *prompt, const char *subject) {
    if (!*subject)
        return open_solution(prompt, nullptr);
    const bool is_single = syntax_parse_expression(prompt->arena, (PdecText){"", subject}, &(PdecDiagnostics){});
    return open_solution(prompt, is_single ? subject : pdec_arena_format(prompt->arena, "[%s]", subject));
}

static bool show_view(Prompt *prompt, View view, const char *argument) {
    const PdecCommandLine line = {.command = view.name,
                                  .operands = "[EXPR, ...]",
                                  .about = view.about,
                                  .groups = view.groups,
                                  .group_count = view.group_count};
    const char *subject = nullptr;
    PdecExit status = prompt_flags(prompt, &line, argument, &subject);
    Solution *solution = status == PDEC_PROCEED ? open_subject(prompt, subject) : nullptr;
    if (solution) {
        status = view.show(solution, view.options, prompt->arena, &prompt->diagnostics);
        solution_close(solution);
    }
    return status == PDEC_EXIT_SUCCESS;
}

bool prompt_eval(Prompt *prompt, const char *argument) {
    return show_view(prompt, eval_view(prompt->arena), argument);
}

bool prompt_plot(Prompt *prompt, const char *argument) {
    return show_view(prompt, plot_view(prompt->arena), argument);
}
