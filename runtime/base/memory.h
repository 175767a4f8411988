/* Allocation that does not fail: running out of memory ends the process with a message. Jobs whose size a user
 * chooses are checked against a limit first. */
#ifndef PDEC_BASE_MEMORY_H
#define PDEC_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

/* Zeroed, aligned for any vector, and released with free(). */
void *pdec_allocate(size_t count, size_t size);
#define PDEC_NEW(Type, count) ((Type *)pdec_allocate((count), sizeof(Type)))

/* Likewise, but not zeroed. */
void *pdec_reserve(size_t count, size_t size);

/* As realloc: neither zeroed nor aligned. */
void *pdec_reallocate(void *memory, size_t count, size_t size);

/* printf into a new string. */
[[gnu::format(printf, 1, 2)]]
char *pdec_format(const char *format, ...);
[[gnu::format(printf, 1, 0)]]
char *pdec_vformat(const char *format, va_list arguments);

static inline size_t pdec_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t pdec_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t pdec_ceil_divide(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static inline size_t pdec_round_up(size_t count, size_t unit) {
    return pdec_ceil_divide(count, unit) * unit;
}

#define PDEC_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#endif
