#include "model/check.h"

#include "model/call.h"
#include "model/checker.h"
#include "model/completeness.h"
#include "model/constant.h"
#include "model/coordinate.h"
#include "model/external.h"
#include "model/hole.h"
#include "model/network.h"
#include "model/output.h"
#include "model/place.h"
#include "model/sensitivity.h"
#include "model/setting.h"
#include "model/stage.h"
#include "model/stray.h"
#include "model/term.h"
#include "syntax/parse.h"

static void declare_binding(Checker *checker, Keyword keyword, const Binding *binding) {
    static const PdecRole roles[] = {
        [KEYWORD_SPACE] = PDEC_SPACE, [KEYWORD_TIME] = PDEC_TIME, [KEYWORD_PARAMETER] = PDEC_PARAMETER};
    if (keyword == KEYWORD_CONST)
        constant_declare(checker, binding);
    else if (keyword == KEYWORD_UNKNOWN)
        unknown_declare(checker, binding);
    else if (keyword == KEYWORD_NETWORK)
        network_declare(checker, binding);
    else if (keyword == KEYWORD_LET)
        let_declare(checker, binding, false);
    else
        coordinate_declare(checker, roles[keyword], binding);
}

static void declare(Checker *checker, const Statement *statement) {
    if (keyword_is_term(statement->keyword))
        term_declare(checker, statement);
    else if (statement->keyword == KEYWORD_DOMAIN)
        domain_declare(checker, statement);
    else if (statement->keyword == KEYWORD_FIELD)
        field_declare(checker, statement);
    else if (statement->keyword == KEYWORD_OUTPUT)
        output_declare(checker, statement);
    else if (statement->keyword == KEYWORD_TRAIN)
        for (size_t i = 0; i < statement->body.count; i++)
            stage_declare(checker, statement->body.items[i]);
    else
        for (size_t i = 0; i < statement->binding_count && !checker->is_exhausted; i++)
            declare_binding(checker, statement->keyword, &statement->bindings[i]);
}

static Checker checker_create(const CheckRequest *request, const Tree *tree, PdecArena *arena,
                              PdecDiagnostics *diagnostics) {
    Problem *problem = problem_create(request->file.path, request->file.text);
    problem->domain = NODE_ONE;
    return (Checker){request, diagnostics, arena, problem, &problem->program, problem->graph, .tree = tree};
}

/* The constants lead the scalars, yet may be declared anywhere: a silent pass over the declarations counts them. */
static size_t count_constants(const CheckRequest *request, const Tree *tree, PdecArena *arena) {
    size_t end = tree->count;
    while (end > 0 && tree->statements[end - 1].keyword != KEYWORD_CONST)
        end--;
    PdecDiagnostics muted = {};
    Checker checker = checker_create(request, tree, arena, &muted);
    for (size_t i = 0; i < end && !checker.is_exhausted; i++)
        if (!keyword_is_term(tree->statements[i].keyword))
            declare(&checker, &tree->statements[i]);
    problem_destroy(checker.problem);
    return checker.definition_count;
}

static void complete(Checker *checker) {
    PdecProgram *program = checker->program;
    for (size_t t = 0; t < program->term_count; t++)
        if (program->terms[t].kind != PDEC_REFERENCE)
            sensitivity_describe(checker->problem, &program->terms[t]);
    if (!checker->request->is_partial)
        completeness_check(checker);
    strays_find(checker);
    places_close(checker);
    holes_find(checker);
    checker_spend(checker, nullptr, 0);
}

static Problem *check_tree(const CheckRequest *request, const Tree *tree, PdecArena *arena,
                           PdecDiagnostics *diagnostics) {
    const size_t earlier_errors = diagnostics->error_count;
    Checker checker = checker_create(request, tree, arena, diagnostics);
    checker.program->constant_total = count_constants(request, tree, arena);
    for (size_t i = 0; i < checker.program->constant_total; i++)
        problem_add_scalar(checker.problem, NODE_ZERO);
    for (size_t i = 0; i < tree->count && checker_spend(&checker, tree->statements[i].whole, 1); i++)
        declare(&checker, &tree->statements[i]);
    settings_check_names(&checker);
    if (diagnostics->error_count == earlier_errors)
        outputs_close(&checker);
    if (diagnostics->error_count == earlier_errors)
        complete(&checker);
    if (diagnostics->error_count == earlier_errors)
        return checker.problem;
    problem_destroy(checker.problem);
    return nullptr;
}

Problem *problem_check(const CheckRequest *request, PdecDiagnostics *diagnostics) {
    PdecArena *arena = pdec_arena_create();
    const Tree *tree = syntax_parse(arena, request->file, diagnostics);
    Problem *problem = tree ? check_tree(request, tree, arena, diagnostics) : nullptr;
    pdec_arena_destroy(arena);
    return problem;
}
