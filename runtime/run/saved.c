#include "run/saved.h"

#include "base/file.h"
#include "base/memory.h"
#include "run/folder.h"
#include "run/inputs.h"
#include "run/manifest.h"
#include "run/model_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The model means nothing beside another text or field, so each must be as the run left it. */
static PdecFileContent read_copy(const PdecSavedRun *run, const char *name, const json_t *hash,
                                 PdecDiagnostics *diagnostics) {
    PdecFileContent copy = {.path = pdec_arena_format(run->arena, "%s/%s", run->folder, name)};
    char *bytes = pdec_file_read(copy.path, SIZE_MAX / 4, &copy.size);
    if (!bytes) {
        pdec_report(diagnostics, (PdecMessage){}, "cannot read %s: %s", copy.path, strerror(errno));
        return copy;
    }
    json_t *found = pdec_manifest_hash(bytes, copy.size);
    if (json_equal(found, hash))
        copy.bytes = pdec_arena_copy(run->arena, bytes, copy.size + 1, 1);
    else
        pdec_report(diagnostics,
                    (PdecMessage){.help = "put the original back; to train a changed problem from these weights, use "
                                          "`pdec run` with --init"},
                    "%s has changed since the run", copy.path);
    json_decref(found);
    free(bytes);
    return copy;
}

static bool read_settings(PdecSavedRun *run) {
    const char *precision = nullptr;
    json_t *sets = nullptr;
    if (json_unpack(run->manifest, "{s:s, s:s, s:o}", "program", &run->name, "precision", &precision, "set", &sets))
        return false;
    run->precision = strcmp(precision, "f32") ? PDEC_F64 : PDEC_F32;
    for (size_t s = 0; s < json_array_size(sets); s++) {
        const char *assignment = json_string_value(json_array_get(sets, s));
        if (!assignment || !strchr(assignment, '='))
            return false;
        PDEC_PUSH(run->arena, run->sets.items, run->sets.count, assignment);
    }
    return true;
}

PdecSavedRun *pdec_saved_open(const char *folder, PdecDiagnostics *diagnostics) {
    PdecArena *arena = pdec_arena_create();
    PdecSavedRun *run = PDEC_MAKE(arena, PdecSavedRun, 1);
    *run = (PdecSavedRun){
        .arena = arena, .folder = pdec_arena_format(arena, "%s", folder), .manifest = pdec_manifest_read(folder)};
    const json_int_t format = json_integer_value(json_object_get(run->manifest, "format"));
    if (!run->manifest)
        pdec_report(diagnostics, (PdecMessage){.help = "name a folder that `pdec run` or a trainer wrote"},
                    "%s is not a run: %s", folder,
                    access(folder, F_OK) ? strerror(errno) : "it has no readable " PDEC_MANIFEST_FILE);
    else if (format != PDEC_FORMAT)
        pdec_report(diagnostics, (PdecMessage){.help = "use the version of pdec that wrote it"},
                    "%s has format %lld, and this version reads format %d", folder, format, PDEC_FORMAT);
    else if (!read_settings(run))
        pdec_report(diagnostics, (PdecMessage){}, "%s/%s is damaged", folder, PDEC_MANIFEST_FILE);
    else {
        const PdecFileContent text =
            read_copy(run, PDEC_PROGRAM_FILE, json_object_get(run->manifest, "program_hash"), diagnostics);
        run->program = (PdecText){text.path, text.bytes};
    }
    if (run->program.text)
        return run;
    pdec_saved_close(run);
    return nullptr;
}

void pdec_saved_close(PdecSavedRun *run) {
    if (!run)
        return;
    json_decref(run->manifest);
    pdec_arena_destroy(run->arena);
}

const PdecFileContent *pdec_saved_files(PdecSavedRun *run, const PdecProgram *program, bool tables,
                                        PdecDiagnostics *diagnostics) {
    PdecFileContent *files = PDEC_MAKE(run->arena, PdecFileContent, program->file_count + 1);
    for (size_t f = 0; f < program->file_count; f++) {
        const json_t *entry = json_array_get(json_object_get(run->manifest, "tables"), f);
        if (!pdec_file_is_external(program, f) && !(tables && json_is_true(json_object_get(entry, "copied"))))
            continue;
        char *name = pdec_copy_name(program, f);
        files[f] = read_copy(run, name, json_object_get(entry, "hash"), diagnostics);
        free(name);
        if (!files[f].bytes)
            return nullptr;
    }
    return files;
}

PdecModel *pdec_saved_model(const PdecSavedRun *run, const PdecProgram *program, PdecDiagnostics *diagnostics) {
    return pdec_model_read(program, pdec_arena_format(run->arena, "%s/%s", run->folder, PDEC_MODEL_FILE), diagnostics);
}
