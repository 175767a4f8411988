#include "run/json.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

json_t *pdec_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *pdec_json_numbers(const double *values, size_t count, bool is_vector) {
    if (!is_vector)
        return pdec_json_number(values[0]);
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, pdec_json_number(values[i]));
    return array;
}

json_t *pdec_json_text(const char *text) {
    json_t *value = json_string(text);
    if (value)
        return value;
    char *plain = pdec_format("%s", text);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    value = json_string(plain);
    free(plain);
    return value;
}

void pdec_json_write(FILE *stream, const void *value) {
    json_dumpf(value, stream, JSON_INDENT(2));
    fputc('\n', stream);
}
