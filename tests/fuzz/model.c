/* The model reader, on the input itself and on a whole file with the input spliced into it. */
#include "base/memory.h"
#include "run/model_file.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void parse(const PdecProgram *program, const char *bytes, size_t size) {
    PdecDiagnostics diagnostics = {.stream = fopen("/dev/null", "w")};
    PdecModel *model = pdec_model_parse(program, "model", bytes, size, &diagnostics);
    if ((model != nullptr) == (diagnostics.error_count > 0))
        abort();
    pdec_model_destroy(model);
    fclose(diagnostics.stream);
}

/* The first two bytes say where the rest goes. */
static void parse_spliced(const PdecModel *model, const uint8_t *data, size_t size) {
    char *bytes = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    pdec_model_write(stream, model);
    fclose(stream);
    const size_t at = (data[0] + 256U * data[1]) % length;
    memcpy(bytes + at, data + 2, pdec_min(size - 2, length - at));
    parse(model->program, bytes, length);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    PdecNetwork network = {
        .name = "u_v", .outputs = (const char *[]){"u", "v"}, .output_count = 2, .feature_count = 2, .gate_count = 1};
    PdecUnknown unknown = {.name = "k", .size = 2, .is_vector = true};
    const PdecProgram program = {.networks = &network,
                                 .network_count = 1,
                                 .output_total = 2,
                                 .unknowns = &unknown,
                                 .unknown_count = 1,
                                 .unknown_total = 2};
    parse(&program, (const char *)data, size);
    if (size < 2)
        return 0;
    const PdecLayer layers[] = {{.outputs = 2, .activation = PDEC_SINE, .is_frozen = true},
                                {.outputs = 3, .activation = PDEC_TANH},
                                {.outputs = 2, .activation = PDEC_HEAD}};
    PdecModel *model = pdec_model_create(&program, layers, PDEC_LENGTH(layers));
    parse_spliced(model, data, size);
    pdec_model_destroy(model);
    return 0;
}
