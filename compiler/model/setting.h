/* `--set NAME=VALUE`, which replaces the value of a constant or the first guess of an unknown. */
#ifndef PDEC_MODEL_SETTING_H
#define PDEC_MODEL_SETTING_H

#include "model/checker.h"

/* The last one that names it, or nullptr. */
const char *setting_for(Checker *checker, const char *name);

/* Reports those that name no constant or unknown, once all are declared. */
void settings_check_names(Checker *checker);

#endif
