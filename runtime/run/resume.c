#include "run/resume.h"

#include "run/manifest.h"

static bool is_same_run(const PdecFolder *folder, json_t *manifest, bool has_checkpoint) {
    json_t *before = pdec_manifest_read(folder->path);
    if (!before)
        return true;
    PdecArena *arena = pdec_arena_create();
    const char *change = pdec_manifest_difference(before, manifest, has_checkpoint, arena);
    if (change)
        pdec_report(folder->diagnostics,
                    (PdecMessage){.help = "repeat the first command with --resume added, or start a new run from "
                                          "these weights with --init"},
                    "cannot resume %s: %s has changed", folder->path, change);
    else if (has_checkpoint)
        json_object_set(manifest, "init", json_object_get(before, "init"));
    pdec_arena_destroy(arena);
    json_decref(before);
    return !change;
}

static bool can_resume(const PdecFolder *folder, json_t *manifest) {
    const bool has_checkpoint = pdec_folder_has(folder, PDEC_CHECKPOINT_FILE);
    if (!is_same_run(folder, manifest, has_checkpoint))
        return false;
    if (has_checkpoint || !pdec_folder_has(folder, PDEC_MODEL_FILE))
        return true;
    pdec_report(folder->diagnostics, (PdecMessage){.help = "--init starts a new run from its model"},
                "cannot resume %s: it has no checkpoint", folder->path);
    return false;
}

PdecFolder *pdec_resume_open(const char *path, json_t *manifest, PdecDiagnostics *diagnostics) {
    PdecFolder *folder = pdec_folder_reopen(path, diagnostics);
    if (!folder || can_resume(folder, manifest))
        return folder;
    pdec_folder_close(folder);
    return nullptr;
}
