/* model.safetensors: a tensor of f64 for each layer's weights, bias and gates, and for the unknowns and the scalings.
 */
#ifndef PDEC_RUN_MODEL_FILE_H
#define PDEC_RUN_MODEL_FILE_H

#include "base/diagnostic.h"
#include "network/model.h"

void pdec_model_write(FILE *stream, const PdecModel *model);

/* Both report and return nullptr where the file is damaged or its networks are not the program's. Unknowns that the
 * file lacks are NaN. */
PdecModel *pdec_model_parse(const PdecProgram *program, const char *path, const char *bytes, size_t size,
                            PdecDiagnostics *diagnostics);
PdecModel *pdec_model_read(const PdecProgram *program, const char *path, PdecDiagnostics *diagnostics);

#endif
