/* Coordinates, the domain, and the places that are cut from it. A place is a draft until the program ends, since a
 * coordinate or the domain may be declared after a term. */
#include "model/checker.h"
#include "model/place.h"
#include "symbolic/walk.h"

#include <string.h>

size_t coordinate_of_time(const Checker *checker) {
    for (size_t c = 0; c < checker->program->coordinate_count; c++)
        if (checker->program->coordinates[c].role == PDEC_TIME)
            return c;
    return PDEC_NONE;
}

static void check_coordinate(Checker *checker, const Expr *name, PdecRole role) {
    if (role == PDEC_TIME && coordinate_of_time(checker) != PDEC_NONE)
        checker_fail(checker, name, "declare it with `space` or `parameter`", "a program has one time at most");
    if (role == PDEC_SPACE && checker->space_reader)
        checker_fail(checker, name, "move this declaration up, beside the other space coordinates",
                     "`%s` is declared after `%s` has acted on all of space", name->text, checker->space_reader->text);
}

void coordinate_declare(Checker *checker, PdecRole role, const Binding *binding) {
    PdecProgram *program = checker->program;
    const Expr *name = binding->names.items[0];
    Symbol symbol = {.kind = SYMBOL_COORDINATE};
    check_coordinate(checker, name, role);
    if (program->coordinate_count == PDEC_MAX_COORDINATES) {
        checker_fail(checker, name, NULL, "a program has at most %d coordinates", PDEC_MAX_COORDINATES);
    } else if (!scope_find(checker, name->text)) {
        PdecCoordinate coordinate = {checker_keep(checker, name->text), role, binding->is_periodic, 0, 0, name->span};
        constant_range(checker, binding->range, &coordinate.low, &coordinate.high);
        const size_t index =
            PDEC_PUSH(checker->problem->arena, program->coordinates, program->coordinate_count, coordinate);
        symbol.value = value_number(checker, node_leaf(checker->graph, OP_COORDINATE, index));
    }
    scope_declare(checker, name, symbol);
}

SpaceAxes coordinates_of_space(Checker *checker, const Expr *at) {
    SpaceAxes space = {0};
    for (size_t c = 0; c < checker->program->coordinate_count; c++)
        if (checker->program->coordinates[c].role == PDEC_SPACE)
            space.axes[space.count++] = c;
    if (space.count == 0)
        checker_fail(checker, at, "declare one, as in `space x in [0, 1]`", "`%s` needs a space coordinate", at->text);
    else if (!checker->space_reader)
        checker->space_reader = at;
    return space;
}

const size_t *coordinates_named(Checker *checker, Exprs names) {
    size_t *coordinates = PDEC_MAKE(checker->problem->arena, size_t, names.count);
    bool is_valid = names_are_distinct(checker, names);
    for (size_t i = 0; is_valid && i < names.count; i++) {
        const Expr *name = names.items[i];
        coordinates[i] = scope_coordinate(checker, name->text);
        is_valid = coordinates[i] != PDEC_NONE;
        if (!is_valid)
            checker_fail(
                checker, name,
                TEXT("declare it above with `space`, `time` or `parameter`, as in `space %s in [0, 1]`", name->text),
                "`%s` is not a coordinate", name->text);
    }
    return is_valid ? coordinates : NULL;
}

void axes_add(const Checker *checker, Axes *axes, const Node *nodes, size_t count) {
    const PdecProgram *program = checker->program;
    Walk leaves = walk_leaves(checker->graph, nodes, count, READS_COORDINATE | READS_INTEGRAL);
    for (size_t i = 0; i < leaves.count; i++) {
        const NodeInfo *leaf = node_info(checker->graph, leaves.nodes[i]);
        if (leaf->op == OP_COORDINATE) {
            axes->has[leaf->index] = true;
            continue;
        }
        const Axes *inner = &checker->drafts[program->inputs[leaf->index].place].axes;
        for (size_t c = 0; c < program->coordinate_count; c++)
            axes->has[c] |= inner->has[c] && program->coordinates[c].role != PDEC_SPACE;
    }
    walk_destroy(&leaves);
}

bool axes_have_any(const Axes *axes) {
    return memchr(axes->has, true, sizeof axes->has) != NULL;
}

bool axes_have_space(const Checker *checker, const Axes *axes) {
    for (size_t c = 0; c < checker->program->coordinate_count; c++)
        if (axes->has[c] && checker->program->coordinates[c].role == PDEC_SPACE)
            return true;
    return false;
}

Value place_condition(Checker *checker, const Expr *expr, bool has_table) {
    const Value condition = jump_strip_all(checker, evaluate_condition(checker, expr));
    if (value_reads(checker, condition, READS_TRAINABLE | READS_VARIABLE))
        return checker_fail(checker, expr, "put the choice into the relation with `if`, or use `complementary`",
                            "a place cannot depend on what is learnt");
    return term_check_inputs(checker, expr, condition.nodes, value_size(condition), false, has_table) ? condition
                                                                                                      : POISON;
}

void domain_declare(Checker *checker, const Statement *statement) {
    for (size_t i = 0; i < statement->body.count; i++) {
        const Expr *expr = statement->body.items[i];
        const Value condition = place_condition(checker, expr, false);
        if (condition.kind && condition.nodes[0] == NODE_ZERO)
            checker_fail(checker, expr, "write a condition on the coordinates", "the domain is empty");
        else if (condition.kind)
            checker->problem->domain =
                node_binary(checker->graph, OP_AND, checker->problem->domain, condition.nodes[0]);
    }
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
    Axes axes = draft->axes, domain = {0};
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
    program->domain = place_add_condition(checker->problem, checker->problem->domain);
    checker->problem->wheres = PDEC_MAKE(checker->problem->arena, Node, program->place_count);
    for (size_t p = 0; p < program->place_count; p++) {
        checker->problem->wheres[p] = checker->drafts[p].where;
        program->places[p].uses = spanned_axes(checker, &program->places[p], &checker->drafts[p]);
        program->places[p].where = place_add_condition(checker->problem, checker->drafts[p].where);
    }
}
