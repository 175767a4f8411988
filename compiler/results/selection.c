#include "results/selection.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr double MOST_POINTS = 1e10;

PdecFlagGroup selection_at_flag(PdecWords *at) {
    static const PdecFlag flag = {
        .name = "at", .kind = PDEC_FLAG_TEXTS, .value = "NAME=VALUE", .help = "fix a coordinate; may be repeated"};
    return (PdecFlagGroup){.flags = &flag, .count = 1, .fields = at};
}

PdecFlagGroup selection_grid_flag(const char **counts) {
    static const PdecFlag flag = {
        .name = "grid", .kind = PDEC_FLAG_TEXT, .value = "N,N", .help = "points along each of the other coordinates"};
    return (PdecFlagGroup){.flags = &flag, .count = 1, .fields = counts};
}

/* As "the coordinates are x, t", of those that are not fixed in `grid`, which may be nullptr. */
static const char *list_coordinates(const PdecProgram *program, const PdecGrid *grid, PdecArena *arena) {
    const char *names = "";
    for (size_t a = 0; a < program->coordinate_count; a++)
        if (!grid || grid->axes[a].count == 0)
            names = pdec_arena_format(arena, "%s%s%s", names, *names ? ", " : "", program->coordinates[a].name);
    return pdec_arena_format(arena, "the coordinates%s are: %s", grid ? " to span" : "", *names ? names : "none");
}

/* NaN unless the text is one number that the program's constants settle. */
static double constant_in(const Solution *solution, const char *text) {
    CheckRequest request = solution->request;
    request.outputs = &text;
    request.output_count = 1;
    Problem *problem = problem_check(&request, &(PdecDiagnostics){});
    double value = NAN;
    if (problem && problem->program.output_count == 1)
        value = problem_value(problem, problem->kernels[problem->program.outputs->kernel].components.nodes[0]);
    problem_destroy(problem);
    return value;
}

static PdecExit fix_one(const Solution *solution, char *item, PdecGrid *grid, PdecArena *arena) {
    const PdecProgram *program = solution->instance->program;
    const char *name = strsep(&item, "=");
    const double value = item ? constant_in(solution, item) : (double)NAN;
    name += strspn(name, " ");
    const size_t length = strcspn(name, " ");
    if (!isfinite(value))
        return pdec_usage_error("write a number or an expression of constants, as in --at t=0.5 or --at x=L/2",
                                "--at needs a number for `%.*s`", (int)length, name);
    size_t a = 0;
    while (a < grid->axis_count &&
           (strlen(program->coordinates[a].name) != length || strncmp(program->coordinates[a].name, name, length) != 0))
        a++;
    if (a == grid->axis_count)
        return pdec_usage_error(list_coordinates(program, nullptr, arena), "--at: there is no coordinate `%.*s`",
                                (int)length, name);
    PdecAxis *axis = &grid->axes[a];
    if (axis->count)
        return pdec_usage_error("--grid or --points gives several values", "--at fixes `%s` twice", name);
    const double slack = PDEC_ROUNDING * (axis->high - axis->low);
    const bool is_bounded = !program->coordinates[a].periodic && !solution->outputs->evaluators->extrapolates;
    if (is_bounded && (value < axis->low - slack || value > axis->high + slack))
        return pdec_usage_error("the solution is known only where it was trained",
                                "--at: %s = %.15g is outside its range, [%.15g, %.15g]", program->coordinates[a].name,
                                value, axis->low, axis->high);
    *axis = (PdecAxis){1, value, value};
    return PDEC_PROCEED;
}

/* As strsep, at the first comma outside brackets. */
static char *next_item(char **rest) {
    char *item = *rest, *at = item;
    for (long depth = 0; *at && (*at != ',' || depth > 0); at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    *rest = *at ? at + 1 : nullptr;
    *at = '\0';
    return item;
}

PdecExit selection_fix(const Solution *solution, PdecWords at, PdecGrid *grid) {
    *grid = pdec_grid_box(solution->instance);
    PdecArena *arena = pdec_arena_create();
    PdecExit status = PDEC_PROCEED;
    for (size_t w = 0; w < at.count; w++)
        for (char *rest = pdec_arena_format(arena, "%s", at.items[w]); rest && status == PDEC_PROCEED;)
            status = fix_one(solution, next_item(&rest), grid, arena);
    pdec_arena_destroy(arena);
    return status;
}

PdecExit selection_slice(const Solution *solution, PdecWords at, PdecGrid *grid, PdecDiagnostics *diagnostics) {
    const PdecExit status = selection_fix(solution, at, grid);
    if (status != PDEC_PROCEED)
        return status;
    PdecGrid survey = *grid;
    pdec_grid_span(&survey, solution->outputs->uses);
    const size_t count = pdec_grid_size(&survey);
    double *coordinates = PDEC_NEW(double, (survey.axis_count * count));
    pdec_grid_points(&survey, 0, count, coordinates);
    const bool has_values = pdec_outputs_check(solution->outputs, coordinates, count, diagnostics);
    free(coordinates);
    return has_values ? PDEC_PROCEED : PDEC_EXIT_ERROR;
}

/* Returns how many there are, or 0 where the text is no such list. */
static size_t read_counts(const char *text, size_t counts[static PDEC_MAX_COORDINATES]) {
    for (size_t found = 0; found < PDEC_MAX_COORDINATES;) {
        char *end = nullptr;
        const double count = strtod(text, &end);
        if (!(count >= 1 && count <= MOST_POINTS && count == floor(count)) || (*end && *end != ','))
            break;
        counts[found++] = (size_t)count;
        if (!*end)
            return found;
        text = end + 1;
    }
    return 0;
}

static PdecExit span(const PdecProgram *program, const char *counts, const bool *used, PdecGrid *grid) {
    if (!counts) {
        pdec_grid_span(grid, used);
        return PDEC_PROCEED;
    }
    size_t entries[PDEC_MAX_COORDINATES], open = 0, open_and_used = 0;
    const size_t entry_count = read_counts(counts, entries);
    for (size_t a = 0; a < grid->axis_count; a++) {
        open += grid->axes[a].count == 0;
        open_and_used += grid->axes[a].count == 0 && used[a];
    }
    if (entry_count == 0 || (entry_count != open && entry_count != open_and_used && entry_count != 1)) {
        PdecArena *arena = pdec_arena_create();
        pdec_usage_error(list_coordinates(program, grid, arena),
                         "--grid takes a whole number of points for each coordinate, as in 101,51, not `%s`", counts);
        pdec_arena_destroy(arena);
        return PDEC_EXIT_USAGE;
    }
    double total = 1;
    for (size_t a = 0, next = 0; a < grid->axis_count; a++)
        if (grid->axes[a].count == 0 && (used[a] || entry_count == open)) {
            grid->axes[a].count = entries[entry_count == 1 ? 0 : next++];
            total *= (double)grid->axes[a].count;
        }
    if (total > MOST_POINTS)
        return pdec_usage_error("fix some coordinates with --at", "a grid has at most %g points, and this one has %g",
                                MOST_POINTS, total);
    return PDEC_PROCEED;
}

PdecExit selection_grid(const Solution *solution, PdecWords at, const char *counts, PdecGrid *grid,
                        PdecDiagnostics *diagnostics) {
    const PdecExit status = selection_slice(solution, at, grid, diagnostics);
    return status == PDEC_PROCEED ? span(solution->instance->program, counts, solution->outputs->uses, grid) : status;
}
