/* What training has found, kept apart from any one program: each network and unknown under its declaration. Changes to
 * the program never touch it, and whatever is still declared alike finds its values here. nullptr stands for none. */
#ifndef PDEC_CLI_REPL_WEIGHTS_H
#define PDEC_CLI_REPL_WEIGHTS_H

#include "cli/repl/outline.h"
#include "network/model.h"

typedef struct Weights Weights;

/* Everywhere here, `outline` is the text of the program. */
Weights *weights_create(const PdecModel *model, const Outline *outline);

/* Adds a holder. The last release frees them. */
Weights *weights_share(Weights *weights);
void weights_release(Weights *weights);

bool weights_have_network(const Weights *weights, const PdecProgram *program, const Outline *outline, size_t network);
bool weights_have_unknown(const Weights *weights, const PdecUnknown *unknown, const Outline *outline);

/* Whether they have any of its networks or, where it has none, of its unknowns. */
bool weights_have_any(const Weights *weights, const PdecProgram *program, const Outline *outline);

/* A new model of the program that `rest` is a model of: what these weights have, and all else as in `rest`. */
PdecModel *weights_apply(const Weights *weights, const Outline *outline, const PdecModel *rest);

#endif
