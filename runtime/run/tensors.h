/* The safetensors format, for vectors and matrices of f64: the length of a JSON header, the header, then the numbers.
 * A checksum among the metadata tells a damaged or edited file from a whole one. */
#ifndef PDEC_RUN_TENSORS_H
#define PDEC_RUN_TENSORS_H

#include <jansson.h>

typedef struct {
    const char *name;
    const void *values; /* doubles; in a file they need not be aligned */
    size_t rows;        /* 0 for a vector */
    size_t columns;
} PdecTensor;

static inline size_t pdec_tensor_length(const PdecTensor *tensor) {
    return (tensor->rows ? tensor->rows : 1) * tensor->columns;
}

/* `note` is text that goes into the metadata. */
void pdec_tensors_write(FILE *stream, const PdecTensor *tensors, size_t count, const char *note);

/* It points into the bytes that it was parsed from. */
typedef struct {
    json_t *header;
    PdecTensor *tensors;
    size_t count;
    const char *note;
    bool is_intact; /* it matches its checksum */
} PdecTensorFile;

/* Returns what is wrong with the file's layout, or nullptr. Destroy it either way. */
const char *pdec_tensors_parse(const char *bytes, size_t size, PdecTensorFile *file);
void pdec_tensors_destroy(PdecTensorFile *file);

/* nullptr where there is none. */
const PdecTensor *pdec_tensors_find(const PdecTensorFile *file, const char *name);

#endif
