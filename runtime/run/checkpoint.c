#include "run/checkpoint.h"

#include "base/file.h"
#include "base/memory.h"
#include "run/tensors.h"
#include "train/state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* What the arrays mean is up to the methods, so only the version that wrote them reads them. */
static const char note[] = "checkpoint of pdec " PDEC_VERSION;

static void write_state(FILE *stream, const void *state) {
    size_t count = 0;
    const PdecArray *arrays = pdec_state_arrays(state, &count);
    PdecTensor *tensors = PDEC_NEW(PdecTensor, count);
    for (size_t a = 0; a < count; a++)
        tensors[a] = (PdecTensor){arrays[a].name, arrays[a].values, 0, arrays[a].length};
    pdec_tensors_write(stream, tensors, count, note);
    free(tensors);
}

bool pdec_checkpoint_write(const PdecFolder *folder, const PdecSession *session) {
    return pdec_folder_write(folder, PDEC_CHECKPOINT_FILE, write_state, session->training.state);
}

static const char *restore(const PdecTensorFile *file, PdecSession *session) {
    if (!file->is_intact)
        return "it has changed since it was written";
    if (strcmp(file->note, note) != 0)
        return "another version of pdec wrote it";
    PdecState *state = pdec_state_create();
    for (const PdecTensor *tensor = file->tensors; tensor < file->tensors + file->count; tensor++) {
        const size_t length = pdec_tensor_length(tensor);
        memcpy(pdec_state_array(state, tensor->name, length), tensor->values, length * sizeof(double));
    }
    return pdec_session_restore(session, state) ? nullptr : "it belongs to another problem";
}

bool pdec_checkpoint_restore(const PdecFolder *folder, PdecSession *session) {
    char *path = folder ? pdec_format("%s/%s", folder->path, PDEC_CHECKPOINT_FILE) : nullptr;
    size_t size = 0;
    char *bytes = folder ? pdec_file_read(path, SIZE_MAX / 4, &size) : nullptr;
    const char *fault = folder && !bytes ? strerror(errno) : nullptr;
    bytes = pdec_ranks_broadcast(session->training.instance->ranks, bytes, &size);
    PdecTensorFile file = {};
    if (!fault)
        fault = pdec_tensors_parse(bytes, size, &file);
    if (!fault)
        fault = restore(&file, session);
    if (fault && folder)
        pdec_report(folder->diagnostics, (PdecMessage){.help = "--init starts a new run from the folder's model"},
                    "cannot resume from %s: %s", path, fault);
    pdec_tensors_destroy(&file);
    free(bytes);
    free(path);
    return !fault;
}
