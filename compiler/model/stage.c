#include "model/stage.h"

#include "model/constant.h"
#include "model/scope.h"

/* A word stands for itself unless it names a constant. */
static const char *option_text(Checker *checker, const Expr *value) {
    const Symbol *symbol = value->kind == EXPR_NAME ? scope_find(checker, value->text) : nullptr;
    if (value->kind == EXPR_STRING || value->kind == EXPR_NUMBER ||
        (value->kind == EXPR_NAME && (!symbol || symbol->kind != SYMBOL_CONSTANT)))
        return checker_keep(checker, value->text);
    Node node = NODE_ZERO;
    constant_number(checker, value, "a training option", &node);
    return pdec_arena_format(checker->problem->arena, "%.15g", constant_fix(checker, node));
}

void stage_declare(Checker *checker, const Expr *method) {
    if (method->kind != EXPR_NAME && method->kind != EXPR_CALL) {
        checker_fail(checker, method, "write `train tanabe(steps = 100)`", "expected a training method");
        return;
    }
    PdecOption *options = PDEC_MAKE(checker->problem->arena, PdecOption, method->operands.count);
    for (size_t i = 0; i < method->operands.count; i++) {
        const Expr *option = expr_operand(method, i);
        if (expr_is_naming(option))
            options[i] = (PdecOption){checker_keep(checker, expr_operand(option, 0)->text),
                                      option_text(checker, expr_operand(option, 1)), option->span};
        else
            checker_fail(checker, option, "options have names, as in `steps = 100`", "expected an option of `train`");
    }
    PDEC_PUSH(checker->problem->arena, checker->program->stages, checker->program->stage_count,
              (PdecStage){checker_keep(checker, method->text), options, method->operands.count, method->span});
}
