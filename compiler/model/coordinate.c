#include "model/coordinate.h"

#include "model/constant.h"
#include "model/scope.h"
#include "model/value.h"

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
        checker_fail(checker, name, nullptr, "a program has at most %d coordinates", PDEC_MAX_COORDINATES);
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
    SpaceAxes space = {};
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
    return is_valid ? coordinates : nullptr;
}
