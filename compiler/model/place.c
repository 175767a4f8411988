#include "model/place.h"

#include "model/axes.h"
#include "model/expression.h"
#include "model/input.h"
#include "model/jump.h"
#include "model/level.h"
#include "model/value.h"
#include "symbolic/walk.h"

Value place_condition(Checker *checker, const Expr *expr, bool has_table) {
    const Value condition = jump_strip_all(checker, evaluate_condition(checker, expr));
    if (value_reads(checker, condition, READS_TRAINABLE | READS_VARIABLE))
        return checker_fail(checker, expr, "put the choice into the relation with `if`, or use `complementary`",
                            "a place cannot depend on what is learnt");
    return inputs_check(checker, expr, condition.nodes, value_size(condition), false, has_table) ? condition : POISON;
}

/* A domain that is a curve would pass every other check, and one with a slit would be whole. */
static void doubt_equalities(Checker *checker, const Expr *expr, Node condition) {
    Walk walk = walk_logic(checker->graph, condition);
    Axes axes = {};
    for (size_t at = 0; at < walk.count; at++)
        if (node_info(checker->graph, walk.nodes[at])->op == OP_EQUAL)
            axes_add(checker, &axes, &walk.nodes[at], 1);
    walk_destroy(&walk);
    if (axes_have_space(checker, &axes))
        checker_warn(checker, expr,
                     "a solid shape is an inequality, as in `x^2 + y^2 <= 1`, and a slit needs a width, as in "
                     "`not (abs(y) < 1e-3 and x > 0)`",
                     "an equality in `domain` stands for a shape without thickness");
}

void domain_declare(Checker *checker, const Statement *statement) {
    for (size_t i = 0; i < statement->body.count; i++) {
        const Expr *expr = statement->body.items[i];
        const Value condition = place_condition(checker, expr, false);
        if (!condition.kind)
            continue;
        if (condition.nodes[0] == NODE_ZERO)
            checker_fail(checker, expr, "write a condition on the coordinates", "the domain is empty");
        else
            checker->problem->domain =
                node_binary(checker->graph, OP_AND, checker->problem->domain, condition.nodes[0]);
        doubt_equalities(checker, expr, condition.nodes[0]);
    }
}

bool domain_has_boundary(const Checker *checker) {
    bool has_space = false;
    for (size_t c = 0; c < checker->program->coordinate_count; c++) {
        const PdecCoordinate *coordinate = &checker->program->coordinates[c];
        if (coordinate->role == PDEC_SPACE && !coordinate->periodic)
            return true;
        has_space |= coordinate->role == PDEC_SPACE;
    }
    for (size_t s = 0; has_space && s < checker->tree->count; s++)
        if (checker->tree->statements[s].keyword == KEYWORD_DOMAIN)
            return true;
    return false;
}

PdecPlace place_without_table(PdecRegion region, PdecSpan span) {
    return (PdecPlace){.region = region, .file = PDEC_NONE, .missing = PDEC_NONE, .span = span};
}

size_t place_draft(Checker *checker, PdecPlace place, PlaceDraft draft) {
    PDEC_PUSH(checker->arena, checker->drafts, checker->draft_count, draft);
    return PDEC_PUSH(checker->problem->arena, checker->program->places, checker->program->place_count, place);
}

/* A boundary needs all of space, and a point that the domain's condition is asked about needs all that it reads. A
 * table's rows have only the coordinates that their term reads. */
static const bool *spanned_axes(Checker *checker, const PdecPlace *place, const PlaceDraft *draft) {
    const PdecProgram *program = checker->program;
    Axes axes = draft->axes, domain = {};
    for (size_t c = 0; c < program->coordinate_count; c++)
        axes.has[c] |=
            draft->spans_all || (place->region == PDEC_BOUNDARY && program->coordinates[c].role == PDEC_SPACE);
    axes_add(checker, &domain, &checker->problem->domain, 1);
    const bool meets_domain = place->file == PDEC_NONE && !draft->spans_no_more && axes_have_space(checker, &axes);
    for (size_t c = 0; c < program->coordinate_count; c++)
        axes.has[c] |= meets_domain && domain.has[c];
    return pdec_arena_copy(checker->problem->arena, axes.has, program->coordinate_count, sizeof(bool));
}

void places_close(Checker *checker) {
    PdecProgram *program = checker->program;
    program->domain = levels_add_condition(checker->problem, checker->problem->domain);
    checker->problem->wheres = PDEC_MAKE(checker->problem->arena, Node, program->place_count);
    for (size_t p = 0; p < program->place_count; p++) {
        checker->problem->wheres[p] = checker->drafts[p].where;
        program->places[p].uses = spanned_axes(checker, &program->places[p], &checker->drafts[p]);
        program->places[p].where = levels_add_condition(checker->problem, checker->drafts[p].where);
    }
}
