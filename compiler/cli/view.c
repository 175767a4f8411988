#include "cli/view.h"

PdecExit view_run(View view, int argc, char **argv, PdecArena *arena) {
    const PdecCommandLine line = {.command = pdec_arena_format(arena, "pdec %s", view.name),
                                  .operands = "RUN [EXPR ...]",
                                  .about = view.about,
                                  .least_operands = 1,
                                  .most_operands = SIZE_MAX,
                                  .groups = view.groups,
                                  .group_count = view.group_count};
    PdecWords operands;
    PdecExit status = pdec_flags_parse(&line, argc, argv, arena, &operands);
    if (status != PDEC_PROCEED)
        return status;
    const PdecWords expressions = {operands.items + 1, operands.count - 1};
    const bool is_for_report = expressions.count == 0 && view.wants_report && view.wants_report(view.options);
    PdecDiagnostics diagnostics = {.stream = stderr};
    Solution *solution = solution_open(operands.items[0], expressions, is_for_report, &diagnostics);
    if (!solution)
        return PDEC_EXIT_ERROR;
    status = view.show(solution, view.options, arena, &diagnostics);
    solution_close(solution);
    return status;
}
