/* Values that JSON cannot hold as they are. */
#ifndef PDEC_RUN_JSON_H
#define PDEC_RUN_JSON_H

#include <jansson.h>

/* null where it is not finite. */
json_t *pdec_json_number(double value);

/* An array for a vector, and else the one number. */
json_t *pdec_json_numbers(const double *values, size_t count, bool is_vector);

/* A path need not be UTF-8: then its bytes beyond ASCII become `?`. */
json_t *pdec_json_text(const char *text);

/* A PdecWriter whose context is a json_t. */
void pdec_json_write(FILE *stream, const void *value);

#endif
