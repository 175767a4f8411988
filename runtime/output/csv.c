#include "output/csv.h"

#include "base/memory.h"
#include "base/wide.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DIGITS = 17,
    CHUNK = 1 << 15 /* points that are held at a time */
};

/* mantissa * 2^twos * 10^tens, exactly, rounded to the even neighbour on a tie. */
static uint64_t scale_and_round(uint64_t mantissa, int twos, int tens) {
    const PdecWide product = mantissa * pdec_power_of_five(tens);
    const int shift = -(twos + tens);
    if (shift <= 0)
        return (uint64_t)(product << -shift);
    const uint64_t whole = (uint64_t)(product >> shift);
    const PdecWide rest = product - ((PdecWide)whole << shift), half = (PdecWide)1 << (shift - 1);
    return whole + (rest > half || (rest == half && (whole & 1)));
}

static char *append(char *text, const char *part, int length) {
    return mempcpy(text, part, (size_t)length);
}

static char *place_point(char *text, const char *digits, int length, int exponent) {
    if (exponent < 0 && exponent >= -4)
        return append(append(text, "0.000", 1 - exponent), digits, length);
    const int whole = exponent < 0 ? 1 : exponent + 1;
    text = append(text, digits, whole);
    if (length > whole)
        text = append(append(text, ".", 1), digits + whole, length - whole);
    if (exponent < 0)
        text = append(text, (const char[]){'e', '-', (char)('0' + -exponent / 10), (char)('0' + -exponent % 10)}, 4);
    return text;
}

char *pdec_csv_number(char text[static PDEC_NUMBER_ROOM], double value) {
    if (isnan(value))
        return append(text, "nan", 3);
    const double size = fabs(value);
    if (size < 2e-15 || size > 1e16) /* where a mantissa times the power of five would not fit 128 bits */
        return text + snprintf(text, PDEC_NUMBER_ROOM, "%.17g", value);
    int twos;
    const uint64_t mantissa = (uint64_t)(frexp(size, &twos) * 0x1p53);
    int exponent = (int)floor((twos - 1) * (M_LN2 / M_LN10)); /* of ten: right, or one too low */
    uint64_t whole = scale_and_round(mantissa, twos - 53, DIGITS - 1 - exponent);
    if (whole >= 100000000000000000U)
        whole = scale_and_round(mantissa, twos - 53, DIGITS - 1 - ++exponent);
    char digits[DIGITS];
    for (int d = DIGITS; d--; whole /= 10)
        digits[d] = (char)('0' + whole % 10);
    int length = DIGITS;
    while (length > 1 && digits[length - 1] == '0')
        length--;
    return place_point(append(text, "-", value < 0), digits, length, exponent);
}

void pdec_csv_text(FILE *stream, const char *text) {
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, strspn(text, "=+-@\t\r") ? "'" : "");
    for (; *text; text++)
        fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quote, stream);
}

static void write_header(FILE *stream, const PdecOutputs *outputs, const bool *shown) {
    const PdecProgram *program = outputs->instance->program;
    const size_t axes = program->coordinate_count;
    for (size_t c = 0, written = 0; c < axes + outputs->column_count; c++) {
        if (c < axes && !shown[c])
            continue;
        fputs(written++ ? "," : "", stream);
        pdec_csv_text(stream, c < axes ? program->coordinates[c].name : outputs->names[c - axes]);
    }
    fputc('\n', stream);
}

/* `columns` holds the coordinates, and has room for the outputs after them. */
static void write_rows(FILE *stream, const PdecOutputs *outputs, const bool *shown, double *columns, size_t count) {
    const size_t axes = outputs->instance->program->coordinate_count, width = axes + outputs->column_count;
    pdec_outputs_values(outputs, columns, count, columns + axes * count);
    char *row = PDEC_NEW(char, (width + 1) * PDEC_NUMBER_ROOM);
    for (size_t i = 0; i < count; i++) {
        char *end = row;
        for (size_t c = 0; c < width; c++)
            if (c >= axes || shown[c])
                end = pdec_csv_number(append(end, ",", end > row), columns[c * count + i]);
        *end++ = '\n';
        fwrite(row, 1, (size_t)(end - row), stream);
    }
    free(row);
}

void pdec_csv_write_grid(FILE *stream, const PdecOutputs *outputs, const PdecGrid *grid) {
    bool shown[PDEC_MAX_COORDINATES] = {false};
    for (size_t a = 0; a < grid->axis_count; a++)
        shown[a] = grid->axes[a].count > 0;
    write_header(stream, outputs, shown);
    const size_t total = pdec_grid_size(grid);
    double *columns = PDEC_NEW(double, (grid->axis_count + outputs->column_count) * pdec_min(CHUNK, total));
    for (size_t first = 0; first < total && !ferror(stream); first += CHUNK) {
        const size_t count = pdec_min(CHUNK, total - first);
        pdec_grid_points(grid, first, count, columns);
        write_rows(stream, outputs, shown, columns, count);
    }
    free(columns);
}

void pdec_csv_write_points(FILE *stream, const PdecOutputs *outputs, const bool *shown, const double *coordinates,
                           size_t count) {
    write_header(stream, outputs, shown);
    const size_t axes = outputs->instance->program->coordinate_count;
    double *columns = PDEC_NEW(double, (axes + outputs->column_count) * pdec_min(CHUNK, count));
    for (size_t first = 0; first < count && !ferror(stream); first += CHUNK) {
        const size_t size = pdec_min(CHUNK, count - first);
        for (size_t a = 0; a < axes; a++)
            memcpy(columns + a * size, coordinates + a * count + first, size * sizeof(double));
        write_rows(stream, outputs, shown, columns, size);
    }
    free(columns);
}
