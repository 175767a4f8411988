#include "model/checker.h"

#include "base/memory.h"
#include "syntax/parse.h"

#include <stdlib.h>
#include <string.h>

static bool is_among(const Expr *at, const Expr *const *places, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (at && places[i] == at)
            return true;
    return false;
}

Value checker_fail_labelled(Checker *checker, const Expr *at, const char *label, const char *help,
                            const char *message) {
    if (checker->is_exhausted || is_among(at, checker->reported, checker->error_count))
        return POISON;
    PDEC_PUSH(checker->arena, checker->reported, checker->error_count, at);
    checker->is_exhausted = checker->error_count == SYNTAX_MAX_ERRORS;
    const PdecText file = at ? *at->file : (PdecText){.path = checker->request->file.path};
    pdec_report(checker->diagnostics, (PdecMessage){false, file, at ? at->span : (PdecSpan){}, label, help}, "%s",
                message);
    return POISON;
}

Value checker_fail(Checker *checker, const Expr *at, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = pdec_vformat(format, arguments);
    va_end(arguments);
    checker_fail_labelled(checker, at, nullptr, help, message);
    free(message);
    return POISON;
}

/* `eval` compiles a program again, whose warnings were read when it was trained. */
void checker_warn(Checker *checker, const Expr *at, const char *help, const char *message) {
    if (checker->is_exhausted || checker->request->output_count > 0 || checker->warning_count == SYNTAX_MAX_ERRORS ||
        is_among(at, checker->warned, checker->warning_count))
        return;
    PDEC_PUSH(checker->arena, checker->warned, checker->warning_count, at);
    pdec_report(checker->diagnostics, (PdecMessage){true, *at->file, at->span, nullptr, help}, "%s", message);
}

bool checker_spend(Checker *checker, const Expr *at, size_t steps) {
    checker->work += steps;
    if (!checker->is_exhausted &&
        (checker->work > CHECK_MAX_WORK || checker->depth > CHECK_MAX_DEPTH || graph_overflowed(checker->graph))) {
        checker_fail(checker, at,
                     "use fewer terms or nodes, lower derivatives, or fewer functions that call each other",
                     "the program grows too large when this is written out");
        checker->is_exhausted = true;
    }
    return !checker->is_exhausted;
}

const char *checker_keep(Checker *checker, const char *text) {
    return pdec_arena_format(checker->problem->arena, "%s", text);
}

PdecSpan checker_span(const Checker *checker, const Expr *expr) {
    return expr->file->text == checker->request->file.text ? expr->span : (PdecSpan){};
}

const char *checker_source(Checker *checker, const Expr *expr) {
    return expr_source(checker->arena, expr);
}

/* Variable 0 is the argument of activations. */
Node checker_variable(Checker *checker) {
    return node_leaf(checker->graph, OP_VARIABLE, ++checker->variable_count);
}

void checker_note_origin(Checker *checker, Node node, const Expr *expr) {
    PDEC_PUSH(checker->arena, checker->origins, checker->origin_count, (Origin){node, expr});
}

size_t checker_add_file(Checker *checker, const Expr *path) {
    PdecProgram *program = checker->program;
    for (size_t i = 0; i < program->file_count; i++)
        if (strcmp(program->files[i].path, path->text) == 0)
            return i;
    return PDEC_PUSH(checker->problem->arena, program->files, program->file_count,
                     (PdecFile){checker_keep(checker, path->text), checker_span(checker, path)});
}

const Expr *checker_parse(Checker *checker, const char *origin, const char *text) {
    return syntax_parse_expression(checker->arena, (PdecText){origin, text}, checker->diagnostics);
}
