#include "trainer/link.h"

#include "base/memory.h"
#include "codegen/codegen.h"
#include "trainer/archive.h"
#include "trainer/image.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXECUTABLE,
    ASSEMBLY,
    BYTES,
    ARCHIVE,
    OBJECTS, /* one for each instruction set */
    FILE_COUNT = OBJECTS + PDEC_ISA_COUNT
};

typedef struct {
    PdecArena *arena;
    FILE *files[FILE_COUNT];
    const char *paths[FILE_COUNT];       /* which hold in a child process too */
    const char *symbols[PDEC_ISA_COUNT]; /* NULL for those that are left out */
} Link;

static bool open_files(Link *link) {
    for (size_t f = 0; f < FILE_COUNT; f++) {
        if (!(link->files[f] = fdopen(memfd_create("pdec", 0), "w+")))
            return false;
        link->paths[f] = pdec_arena_format(link->arena, "/proc/self/fd/%d", fileno(link->files[f]));
    }
    return true;
}

static bool write_inputs(const Link *link, const PdecTrainer *trainer, const Plan *plan) {
#pragma omp parallel for schedule(dynamic)
    for (size_t isa = 0; isa < PDEC_ISA_COUNT; isa++) {
        if (!link->symbols[isa])
            continue;
        const Emitted object = codegen_emit(plan, (PdecIsa)isa, FORM_OBJECT, link->symbols[isa]);
        fwrite(object.bytes, 1, object.size, link->files[OBJECTS + isa]);
        free(object.bytes);
    }
    image_write(&(Image){link->files[ASSEMBLY], link->files[BYTES], link->paths[BYTES]}, trainer, link->symbols);
    fwrite(runtime_archive, 1, runtime_archive_size, link->files[ARCHIVE]);
    for (size_t f = 0; f < FILE_COUNT; f++)
        if (fflush(link->files[f]) || ferror(link->files[f]))
            return false;
    return true;
}

static void add_words(PdecWords *command, const char *const *words, size_t count, PdecArena *arena) {
    for (size_t i = 0; i < count; i++)
        PDEC_PUSH(arena, command->items, command->count, words[i]);
}

static char *const *linker_command(const Link *link) {
    const char *const first[] = {LINKER, "-o", link->paths[EXECUTABLE], "-xassembler", link->paths[ASSEMBLY], "-xnone"};
    const char *const last[] = {link->paths[ARCHIVE], LINK_WORDS, NULL};
    PdecWords command = {0};
    add_words(&command, first, PDEC_LENGTH(first), link->arena);
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        if (link->symbols[isa])
            add_words(&command, &link->paths[OBJECTS + isa], 1, link->arena);
    add_words(&command, last, PDEC_LENGTH(last), link->arena);
    return (char *const *)command.items;
}

static bool run_linker(const Link *link, PdecDiagnostics *diagnostics) {
    const PdecMessage message = {.help = "`pdec build` needs gcc and the archives of OpenBLAS and Jansson (on Debian: "
                                         "gcc libc6-dev libopenblas-openmp-dev libjansson-dev)"};
    pid_t child = 0;
    int status = 0;
    const int error = posix_spawn(&child, LINKER, NULL, NULL, linker_command(link), environ);
    if (error)
        pdec_report(diagnostics, message, "cannot start %s: %s", LINKER, strerror(error));
    else if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status != 0)
        pdec_report(diagnostics, message, "%s could not link the trainer", LINKER);
    else
        return true;
    return false;
}

FILE *trainer_link(const PdecTrainer *trainer, const Plan *plan, const bool isas[PDEC_ISA_COUNT],
                   PdecDiagnostics *diagnostics) {
    Link link = {.arena = pdec_arena_create()};
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        link.symbols[isa] = isas[isa] ? pdec_arena_format(link.arena, "pdec_code_%s", pdec_isa_name(isa)) : NULL;
    const bool is_ready = open_files(&link) && write_inputs(&link, trainer, plan);
    if (!is_ready)
        pdec_report(diagnostics, (PdecMessage){0}, "cannot prepare the linker's input: %s", strerror(errno));
    FILE *executable = is_ready && run_linker(&link, diagnostics) ? link.files[EXECUTABLE] : NULL;
    for (size_t f = 0; f < FILE_COUNT; f++)
        if (link.files[f] && link.files[f] != executable)
            fclose(link.files[f]);
    pdec_arena_destroy(link.arena);
    return executable;
}
