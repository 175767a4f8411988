#include "run/tensors.h"

#include "base/memory.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors are little-endian");

enum {
    MAX_HEADER_BYTES = 1 << 24
};

static uint64_t mix_text(const char *text) {
    uint64_t key = 0;
    for (; *text; text++)
        key = pdec_key(key, (unsigned char)*text);
    return key;
}

/* Other writers order tensors as they like, so the order does not count. */
static char *checksum(const PdecTensor *tensors, size_t count, const char *note) {
    uint64_t sum = mix_text(note);
    for (const PdecTensor *tensor = tensors; tensor < tensors + count; tensor++) {
        uint64_t key = pdec_key(mix_text(tensor->name), tensor->rows), word = 0;
        for (size_t i = 0; i < pdec_tensor_length(tensor); i++) {
            memcpy(&word, (const char *)tensor->values + i * sizeof word, sizeof word);
            key = pdec_key(key, word);
        }
        sum += key;
    }
    return pdec_format("%016" PRIx64, sum);
}

void pdec_tensors_write(FILE *stream, const PdecTensor *tensors, size_t count, const char *note) {
    char *sum = checksum(tensors, count, note);
    json_t *header = json_pack("{s:{s:s, s:s}}", "__metadata__", "pdec", note, "checksum", sum);
    json_int_t offset = 0;
    for (const PdecTensor *tensor = tensors; tensor < tensors + count; tensor++) {
        const json_int_t rows = (json_int_t)tensor->rows, columns = (json_int_t)tensor->columns;
        const json_int_t end = offset + (json_int_t)(pdec_tensor_length(tensor) * sizeof(double));
        json_t *shape = rows ? json_pack("[II]", rows, columns) : json_pack("[I]", columns);
        json_object_set_new(
            header, tensor->name,
            json_pack("{s:s, s:o, s:[II]}", "dtype", "F64", "shape", shape, "data_offsets", offset, end));
        offset = end;
    }
    char *text = json_dumps(header, JSON_COMPACT);
    const uint64_t length = pdec_round_up(strlen(text), sizeof(double));
    fwrite(&length, sizeof length, 1, stream);
    fprintf(stream, "%-*s", (int)length, text);
    for (const PdecTensor *tensor = tensors; tensor < tensors + count; tensor++)
        fwrite(tensor->values, sizeof(double), pdec_tensor_length(tensor), stream);
    free(text);
    json_decref(header);
    free(sum);
}

static const char *parse_tensor(json_t *entry, const char *data, size_t size, PdecTensor *tensor) {
    const char *type = nullptr;
    json_t *shape = nullptr;
    json_int_t begin = 0, end = 0, rows = 0, columns = 0, bytes = 0;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets", &begin, &end) ||
        (json_unpack(shape, "[I!]", &columns) && (json_unpack(shape, "[II!]", &rows, &columns) || rows < 1)))
        return "its header describes a tensor wrongly";
    if (strcmp(type, "F64") != 0)
        return "a tensor is not of type F64";
    if (columns < 0 || begin < 0 || end < begin || ckd_mul(&bytes, rows ? rows : 1, columns) ||
        ckd_mul(&bytes, bytes, sizeof(double)) || bytes != end - begin)
        return "a tensor's shape and size disagree";
    if ((size_t)end > size)
        return "it is cut short";
    *tensor = (PdecTensor){tensor->name, data + begin, (size_t)rows, (size_t)columns};
    return nullptr;
}

static const char *parse_tensors(PdecTensorFile *file, const char *data, size_t size) {
    file->tensors = PDEC_NEW(PdecTensor, json_object_size(file->header));
    const char *name = nullptr;
    json_t *entry = nullptr;
    size_t total = 0;
    json_object_foreach(file->header, name, entry) {
        if (!strcmp(name, "__metadata__"))
            continue;
        PdecTensor *tensor = &file->tensors[file->count++];
        tensor->name = name;
        const char *fault = parse_tensor(entry, data, size, tensor);
        if (fault)
            return fault;
        total += pdec_tensor_length(tensor) * sizeof(double);
    }
    return total == size ? nullptr : "its tensors do not add up to its size";
}

const char *pdec_tensors_parse(const char *bytes, size_t size, PdecTensorFile *file) {
    *file = (PdecTensorFile){};
    uint64_t length = 0;
    if (size < sizeof length)
        return "it is cut short";
    memcpy(&length, bytes, sizeof length);
    bytes += sizeof length;
    size -= sizeof length;
    if (length > MAX_HEADER_BYTES)
        return "it is no safetensors file";
    if (length > size)
        return "it is cut short";
    const char *stated_sum = nullptr;
    if (!(file->header = json_loadb(bytes, length, JSON_REJECT_DUPLICATES, nullptr)))
        return "its header is not JSON";
    if (json_unpack(file->header, "{s:{s:s, s:s}}", "__metadata__", "pdec", &file->note, "checksum", &stated_sum))
        return "it lacks the metadata that pdec writes";
    const char *fault = parse_tensors(file, bytes + length, size - length);
    if (fault)
        return fault;
    char *sum = checksum(file->tensors, file->count, file->note);
    file->is_intact = !strcmp(sum, stated_sum);
    free(sum);
    return nullptr;
}

void pdec_tensors_destroy(PdecTensorFile *file) {
    json_decref(file->header);
    free(file->tensors);
}

const PdecTensor *pdec_tensors_find(const PdecTensorFile *file, const char *name) {
    for (size_t t = 0; t < file->count; t++)
        if (!strcmp(file->tensors[t].name, name))
            return &file->tensors[t];
    return nullptr;
}
