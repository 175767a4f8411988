#include "base/memory.h"

#include "pdec/program.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
    if (!memory) {
        flockfile(stderr); /* so that other threads that run out wait here */
        fputs("error: out of memory\n  = help: use fewer points or a smaller network\n", stderr);
        quick_exit(1);
    }
    return memory;
}

void *pdec_reserve(size_t count, size_t size) {
    size_t bytes = 0;
    void *memory = nullptr;
    if (ckd_mul(&bytes, count, size) || posix_memalign(&memory, PDEC_ALIGNMENT, pdec_max(bytes, 1)))
        memory = nullptr;
    return checked(memory);
}

void *pdec_allocate(size_t count, size_t size) {
    return memset(pdec_reserve(count, size), 0, count * size);
}

void *pdec_reallocate(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, pdec_max(count, 1), size));
}

char *pdec_vformat(const char *format, va_list arguments) {
    char *text = nullptr;
    return checked(vasprintf(&text, format, arguments) < 0 ? nullptr : text);
}

char *pdec_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = pdec_vformat(format, arguments);
    va_end(arguments);
    return text;
}
