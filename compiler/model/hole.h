/* Round holes in the domain. Near a well or a pin the answer varies on the scale of the distance from it, which may be
 * a thousandth of the box. So the runtime crowds points there, and networks of free shape read features of that scale.
 */
#ifndef PDEC_MODEL_HOLE_H
#define PDEC_MODEL_HOLE_H

#include "model/checker.h"

/* Lists the round holes of the domain, and gives features for them to the networks of free shape. */
void holes_find(Checker *checker);

#endif
