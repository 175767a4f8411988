#include "points/cells.h"

#include "base/memory.h"
#include "base/wide.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_DIGITS = 400,
    MAX_EXPONENT = 100000,
    EXACT_EXPONENT = 27 /* five to this power fits 63 bits */
};

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r' || byte == '\0';
}

/* The bytes of the space, tab or no-break space at `at`. */
static size_t blank_size(const char *at, char separator) {
    if (*at == ' ' || (*at == '\t' && separator != '\t'))
        return 1;
    return at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
}

static const char *skip_padding(const char *at, char separator) {
    while (blank_size(at, separator))
        at += blank_size(at, separator);
    return at;
}

const char *pdec_skip_blanks(const char *at) {
    return skip_padding(at, ' ');
}

const char *pdec_next_line(const char *at) {
    while (!ends_line(*at))
        at++;
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : *at != '\0');
}

static bool ends_cell(const char *at, char separator) {
    return *at == separator || ends_line(*at) || (separator == ' ' && blank_size(at, separator));
}

static PdecCell trim(const char *start, const char *end) {
    start = pdec_skip_blanks(start);
    while (end > start) {
        if (end[-1] == ' ' || end[-1] == '\t')
            end--;
        else if (end - start >= 2 && blank_size(end - 2, ' ') == 2)
            end -= 2;
        else
            break;
    }
    return (PdecCell){start < end ? start : end, end};
}

/* Returns the closing quote, or nullptr where none ends the cell. */
static const char *close_quote(const char *open, char separator) {
    const char *at = strchr(open + 1, '"');
    while (at && at[1] == '"')
        at = strchr(at + 2, '"');
    return at && (ends_cell(at + 1, separator) || ends_cell(skip_padding(at + 1, separator), separator)) ? at : nullptr;
}

static const char *split_cell(PdecRecord *record, const char *at, char separator) {
    const char *close = *at == '"' ? close_quote(at, separator) : nullptr, *end = close ? close + 1 : at;
    if (*at == '"' && !close)
        record->stray_quote = at;
    while (!ends_cell(end, separator))
        end++;
    const PdecCell cell = close ? trim(at + 1, close) : trim(at, end);
    if (record->count < PDEC_MAX_COLUMNS)
        record->cells[record->count] = cell;
    record->count++;
    if (cell.end > cell.start)
        record->filled = record->count;
    return end;
}

void pdec_record_split(PdecRecord *record, const char *start, char separator) {
    *record = (PdecRecord){.cells = record->cells};
    const char *at = skip_padding(start, separator);
    for (;;) {
        at = skip_padding(split_cell(record, at, separator), separator);
        if (ends_line(*at))
            break;
        if (separator != ' ')
            at = skip_padding(at + 1, separator);
    }
    record->next = pdec_next_line(at);
}

static bool is_missing(PdecCell cell) {
    static const char *const words[] = {"", "NA", "NaN", "-NaN", "N/A", "#N/A", "null"};
    const size_t length = (size_t)(cell.end - cell.start);
    for (size_t i = 0; i < PDEC_LENGTH(words); i++)
        if (strlen(words[i]) == length && !strncasecmp(words[i], cell.start, length))
            return true;
    return false;
}

static bool is_digit(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

/* Steps over a sign, typeset or not, and says whether it was a minus. */
static bool read_sign(const char **at, const char *end) {
    if (end - *at >= 3 && **at == '\xe2' && !memcmp(*at, "\xe2\x88\x92", 3)) {
        *at += 3;
        return true;
    }
    if (*at >= end || (**at != '-' && **at != '+'))
        return false;
    return *(*at)++ == '-';
}

/* Takes Fortran's D as well as E. */
static bool read_exponent(const char *at, const char *end, long *exponent) {
    if (!strchr("eEdD", *at++))
        return false;
    const bool is_negative = read_sign(&at, end);
    if (!is_digit(at, end))
        return false;
    long size = 0;
    for (; is_digit(at, end); at++)
        size = size < MAX_EXPONENT ? 10 * size + (*at - '0') : size;
    *exponent += is_negative ? -size : size;
    return at == end;
}

/* A number's digits, on both sides of its decimal mark. */
typedef struct {
    const char *start, *end;
    size_t count;
    uint64_t whole; /* all of them as one integer, if that fits */
    bool overflows;
} Digits;

/* Reads on for as long as there are digits. */
static inline Digits extend_digits(Digits digits, const char *end) {
    for (; is_digit(digits.end, end); digits.end++, digits.count++) {
        digits.overflows |= digits.whole >= UINT64_MAX / 10;
        digits.whole = 10 * digits.whole + (uint64_t)(*digits.end - '0');
    }
    return digits;
}

/* In integers, so that the conversion to a double is the only rounding. A quotient gets at least 63 bits, and its last
 * one is set where there is a remainder, which tells a tie from a value just above it. */
static double scale_exactly(uint64_t whole, int exponent) {
    const uint64_t fives = (uint64_t)pdec_power_of_five(abs(exponent));
    if (exponent >= 0 || whole == 0)
        return ldexp((double)((PdecWide)whole * fives), exponent);
    const int shift = 63 + __builtin_clzll(whole) - __builtin_clzll(fives);
    const PdecWide shifted = (PdecWide)whole << shift;
    const uint64_t quotient = (uint64_t)(shifted / fives);
    return ldexp((double)(quotient | ((PdecWide)quotient * fives != shifted)), exponent - shift);
}

/* Without a decimal mark, strtod is the same in every locale. */
static double scale_slowly(Digits digits, long exponent) {
    char text[MAX_DIGITS + 16], *end = text;
    for (const char *at = digits.start; at < digits.end; at++)
        if (is_digit(at, digits.end))
            *end++ = *at;
    *end++ = 'e';
    *end++ = exponent < 0 ? '-' : '+';
    for (long unit = 10L * MAX_EXPONENT; unit; unit /= 10)
        *end++ = (char)('0' + labs(exponent) / unit % 10);
    *end = '\0';
    return strtod(text, nullptr);
}

bool pdec_cell_number(PdecCell cell, PdecNumber *number) {
    *number = (PdecNumber){.value = NAN};
    const char *start = cell.start;
    const bool is_negative = read_sign(&start, cell.end);
    Digits digits = extend_digits((Digits){.start = start, .end = start}, cell.end);
    const size_t before = digits.count;
    if (digits.end < cell.end && (*digits.end == '.' || *digits.end == ','))
        number->mark = *digits.end++;
    digits = extend_digits(digits, cell.end);
    const size_t after = digits.count - before;
    if (!digits.count)
        return is_missing(cell);
    long exponent = -(long)after;
    if (digits.count > MAX_DIGITS || (digits.end < cell.end && !read_exponent(digits.end, cell.end, &exponent)))
        return false;
    number->may_group = digits.end == cell.end && after == 3 && before >= 1 && before <= 3 && *start != '0';
    const double size = digits.overflows || labs(exponent) > EXACT_EXPONENT
                            ? scale_slowly(digits, exponent)
                            : scale_exactly(digits.whole, (int)exponent);
    number->value = is_negative ? -size : size;
    return isfinite(size);
}
