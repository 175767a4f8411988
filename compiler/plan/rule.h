/* An activation's rule: how it changes the streams of one unit, by Taylor's series, and how a gate does, by
 * a product. The adjoint comes from the differentiator. */
#ifndef PDEC_PLAN_RULE_H
#define PDEC_PLAN_RULE_H

#include "plan/plan.h"
#include "plan/streams.h"

typedef struct {
    const Streams *streams;
    Node activation; /* of OP_VARIABLE 0 */
    Nodes constants; /* that the activation may read: in the frame they precede the combinations' coefficients */
    bool is_gated;
    bool needs_adjoint;
} RuleRequest;

/* The rule's index. Sites with streams of the same pattern share one. */
size_t plan_add_rule(Plan *plan, RuleRequest request);

#endif
