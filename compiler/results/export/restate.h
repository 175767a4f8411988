/* ONNX Runtime has only a few functions in f64. The others are restated in terms of those, to within about 1e-15. */
#ifndef PDEC_RESULTS_EXPORT_RESTATE_H
#define PDEC_RESULTS_EXPORT_RESTATE_H

#include "symbolic/graph.h"

/* Leaves arithmetic, conditions, if, sin, tanh, exp, log, sqrt, abs, sign, floor, min and max as they are. */
Node restate_for_onnx(Graph *graph, Node node);

#endif
