#include "run/manifest.h"

#include "base/memory.h"
#include "run/folder.h"
#include "run/inputs.h"
#include "run/json.h"
#include "run/settings.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COPIED_TABLE = 16 << 20, /* bytes; only the report reads the tables of terms again */
    MAX_COPIED_NAME = 100
};

json_t *pdec_manifest_hash(const char *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3U;
    return json_sprintf("%016" PRIx64, hash);
}

char *pdec_copy_name(const PdecProgram *program, size_t file) {
    const char *name = basename(program->files[file].path);
    return pdec_format("input-%zu-%s", file + 1, strlen(name) <= MAX_COPIED_NAME ? name : "table.csv");
}

static json_t *describe_files(const PdecInstance *instance) {
    const PdecProgram *program = instance->program;
    json_t *files = json_array();
    for (size_t f = 0; f < program->file_count; f++) {
        const PdecTable *table = instance->tables[f];
        const bool is_copied = table->size <= MAX_COPIED_TABLE || pdec_file_is_external(program, f);
        json_array_append_new(files,
                              json_pack("{s:o, s:o, s:I, s:o, s:b}", "name", pdec_json_text(program->files[f].path),
                                        "path", pdec_json_text(table->path), "bytes", (json_int_t)table->size, "hash",
                                        pdec_manifest_hash(table->bytes, table->size), "copied", is_copied));
    }
    return files;
}

static json_t *describe_constants(const PdecInstance *instance) {
    json_t *constants = json_object();
    for (size_t c = 0; c < instance->program->constant_count; c++) {
        const PdecConstant *constant = &instance->program->constants[c];
        json_object_set_new(
            constants, constant->name,
            pdec_json_numbers(instance->context.scalars + constant->first, constant->size, constant->is_vector));
    }
    return constants;
}

json_t *pdec_manifest_create(const PdecSession *session, const PdecSchedule *schedule, PdecWords sets,
                             const char *init) {
    const PdecInstance *instance = session->training.instance;
    const PdecProgram *program = instance->program;
    json_t *assignments = json_array();
    for (size_t s = 0; s < sets.count; s++)
        json_array_append_new(assignments, pdec_json_text(sets.items[s]));
    json_t *manifest = json_pack("{s:i, s:s}", "format", PDEC_FORMAT, "pdec", PDEC_VERSION);
    json_object_set_new(manifest, "program", pdec_json_text(basename(program->path)));
    json_object_set_new(manifest, "program_hash", pdec_manifest_hash(program->text, strlen(program->text)));
    json_object_set_new(manifest, "precision", json_string(program->precision == PDEC_F32 ? "f32" : "f64"));
    json_object_set_new(manifest, "seed", json_integer((json_int_t)session->seed));
    json_object_set_new(manifest, "threads", json_integer(omp_get_max_threads()));
    json_object_set_new(manifest, "ranks", json_integer((json_int_t)pdec_ranks_count(instance->ranks)));
    json_object_set_new(manifest, "init", init ? pdec_json_text(init) : json_null());
    json_object_set_new(manifest, "set", assignments);
    json_object_set_new(manifest, "constants", describe_constants(instance));
    json_object_set_new(manifest, "stages", pdec_schedule_describe(schedule, false));
    json_object_set_new(manifest, "tables", describe_files(instance));
    return manifest;
}

json_t *pdec_manifest_read(const char *folder) {
    char *path = pdec_format("%s/%s", folder, PDEC_MANIFEST_FILE);
    json_t *manifest = json_load_file(path, 0, nullptr);
    free(path);
    if (json_is_integer(json_object_get(manifest, "format")) && json_is_string(json_object_get(manifest, "pdec")))
        return manifest;
    json_decref(manifest);
    return nullptr;
}

static bool differs(const json_t *before, const json_t *now, const char *key) {
    return !json_equal(json_object_get(before, key), json_object_get(now, key));
}

/* The first key of `now` that has another value in `before`. */
static const char *find_change(const json_t *before, json_t *now) {
    for (void *at = json_object_iter(now); at; at = json_object_iter_next(now, at))
        if (differs(before, now, json_object_iter_key(at)))
            return json_object_iter_key(at);
    return nullptr;
}

const char *pdec_manifest_difference(const json_t *before, const json_t *now, bool has_checkpoint, PdecArena *arena) {
    static const char *const parts[][2] = {{"format", "the folder's format"},
                                           {"program_hash", "the program's text"},
                                           {"precision", "the precision"},
                                           {"seed", "the seed"}};
    for (size_t p = 0; p < PDEC_LENGTH(parts); p++)
        if (differs(before, now, parts[p][0]))
            return parts[p][1];
    const char *name = find_change(json_object_get(before, "constants"), json_object_get(now, "constants"));
    if (name)
        return pdec_arena_format(arena, "the constant `%s`", name);
    const json_t *tables = json_object_get(now, "tables"), *stages = json_object_get(now, "stages");
    for (size_t t = 0; t < json_array_size(tables); t++)
        if (differs(json_array_get(json_object_get(before, "tables"), t), json_array_get(tables, t), "hash"))
            return pdec_arena_format(arena, "the table %s",
                                     json_string_value(json_object_get(json_array_get(tables, t), "name")));
    for (size_t s = 0; s < json_array_size(stages); s++)
        if ((name = find_change(json_array_get(json_object_get(before, "stages"), s), json_array_get(stages, s))))
            return pdec_arena_format(arena, "the option `%s`", name);
    if (differs(before, now, "stages"))
        return "the number of stages";
    return !has_checkpoint && differs(before, now, "init") ? "--init" : nullptr;
}
