#include "cli/commands.h"

#include "base/file.h"
#include "syntax/parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

PdecText command_read_program(const char *path, PdecArena *arena, PdecDiagnostics *diagnostics) {
    size_t size = 0;
    char *bytes = pdec_file_read(path, SYNTAX_MAX_BYTES, &size);
    PdecText program = {path, nullptr};
    if (!bytes && errno == EFBIG)
        syntax_report_length(path, diagnostics);
    else if (!bytes)
        pdec_report(diagnostics, (PdecMessage){}, "cannot read %s: %s", path, strerror(errno));
    else if (strlen(bytes) != size)
        pdec_report(diagnostics, (PdecMessage){.file = program, .help = "save it as UTF-8 text"},
                    "this file holds zero bytes, as UTF-16 and binary files do");
    else
        program.text = pdec_arena_copy(arena, bytes, size + 1, 1);
    free(bytes);
    return program;
}

PdecExit command_take_program(PdecCommandLine line, int argc, char **argv, PdecArena *arena, const PdecWords *sets,
                              CheckRequest *request) {
    line.operands = "FILE.pde";
    line.least_operands = line.most_operands = 1;
    PdecWords operands;
    const PdecExit status = pdec_flags_parse(&line, argc, argv, arena, &operands);
    if (status != PDEC_PROCEED)
        return status;
    *request =
        (CheckRequest){.file = command_read_program(operands.items[0], arena, &(PdecDiagnostics){.stream = stderr}),
                       .settings = sets->items,
                       .setting_count = sets->count};
    return request->file.text ? PDEC_PROCEED : PDEC_EXIT_ERROR;
}

PdecExit command_blame(const CheckRequest *request) {
    if (request->setting_count == 0)
        return PDEC_EXIT_ERROR;
    Problem *plain = problem_check(&(CheckRequest){.file = request->file}, &(PdecDiagnostics){});
    if (!plain)
        return PDEC_EXIT_ERROR;
    problem_destroy(plain);
    return PDEC_EXIT_USAGE;
}

PdecFlagGroup command_precision_flag(PdecPrecision *precision) {
    static const PdecFlag flag = {.name = "precision",
                                  .kind = PDEC_FLAG_CHOICE,
                                  .value = "f64|f32",
                                  .help = "of the networks' layers (default f64)"};
    return (PdecFlagGroup){.flags = &flag, .count = 1, .fields = precision};
}

PdecFlagGroup command_set_flag(PdecWords *sets) {
    static const PdecFlag flag = {
        .name = "set", .kind = PDEC_FLAG_TEXTS, .value = "NAME=VALUE", .help = "replace a constant"};
    return (PdecFlagGroup){.flags = &flag, .count = 1, .fields = sets};
}

PdecFlagGroup command_threads_flag(size_t *threads) {
    static const PdecFlag flag = {"threads",  PDEC_FLAG_COUNT, 0, "N", "(default OMP_NUM_THREADS, or all cores)",
                                  .least = 1, .most = 1024};
    return (PdecFlagGroup){.flags = &flag, .count = 1, .fields = threads};
}
