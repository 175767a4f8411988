#include "results/picture/gnuplot.h"

#include "base/memory.h"
#include "save.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* gnuplot's open files, by descriptor. They are files in memory, so neither side can stall on a full pipe. */
enum {
    SCRIPT = STDIN_FILENO,
    PICTURE = STDOUT_FILENO,
    MESSAGES = STDERR_FILENO,
    DATA = SCRIPT_DATA_DESCRIPTOR,
    FILE_COUNT
};

static Drawing read_back(FILE *file, PdecArena *arena) {
    fseek(file, 0, SEEK_END);
    const size_t size = (size_t)ftell(file);
    char *bytes = PDEC_MAKE(arena, char, size + 1);
    fseek(file, 0, SEEK_SET);
    return (Drawing){.bytes = bytes, .size = fread(bytes, 1, size, file)};
}

static Drawing run(FILE *const files[FILE_COUNT], PdecArena *arena) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int f = 0; f < FILE_COUNT; f++) {
        fseek(files[f], 0, SEEK_SET);
        posix_spawn_file_actions_adddup2(&actions, fileno(files[f]), f);
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, "gnuplot", &actions, nullptr,
                                   (char *[]){"gnuplot", "--default-settings", nullptr}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return (Drawing){.failure = error == ENOENT
                                        ? "gnuplot is not installed"
                                        : pdec_arena_format(arena, "cannot start gnuplot: %s", strerror(error))};
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    const Drawing drawing = read_back(files[PICTURE], arena);
    if (status == 0 && drawing.size)
        return drawing;
    return (Drawing){.failure =
                         pdec_arena_format(arena, "gnuplot failed: %s", read_back(files[MESSAGES], arena).bytes)};
}

Drawing gnuplot_draw(const Figure *figures, size_t count, Canvas canvas, PdecArena *arena) {
    FILE *files[FILE_COUNT];
    int opened = 0;
    while (opened < FILE_COUNT && (files[opened] = fdopen(memfd_create("gnuplot", MFD_CLOEXEC), "w+")))
        opened++;
    Drawing drawing = {};
    if (opened == FILE_COUNT) {
        script_write(files[SCRIPT], files[DATA], figures, count, canvas);
        drawing = run(files, arena);
    } else {
        drawing.failure = pdec_arena_format(arena, "cannot open files for gnuplot: %s", strerror(errno));
    }
    while (opened--)
        fclose(files[opened]);
    return drawing;
}

static bool ends_in(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, ending);
}

PdecExit gnuplot_check_path(const char *path) {
    if (!path || ends_in(path, ".png") || ends_in(path, ".svg"))
        return PDEC_PROCEED;
    return pdec_usage_error("end its name in .png or .svg", "cannot tell the format of %s", path);
}

static void write_drawing(FILE *stream, const void *context) {
    const Drawing *drawing = context;
    fwrite(drawing->bytes, 1, drawing->size, stream);
}

bool gnuplot_save(const Album *album, const char *path, PdecDiagnostics *diagnostics) {
    const bool is_svg = ends_in(path, ".svg");
    const size_t unit = (is_svg ? 140U : 180U) + (album->count == 1 ? 40U : 0U);
    const Canvas canvas = {is_svg ? CANVAS_SVG : CANVAS_PNG, 4 * unit, 3 * unit, album->count == 4 ? 2 : 3};
    const Drawing drawing = gnuplot_draw(album->figures, album->count, canvas, album->arena);
    if (drawing.failure)
        pdec_report(diagnostics, (PdecMessage){.help = GNUPLOT_HELP}, "%s", drawing.failure);
    return !drawing.failure && save_file(path, write_drawing, &drawing, diagnostics);
}
