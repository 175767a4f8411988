/* Characters of UTF-8 text, each of which is taken for one column. */
#ifndef PDEC_BASE_UTF8_H
#define PDEC_BASE_UTF8_H

#include <stddef.h>

static inline bool pdec_continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static inline size_t pdec_count_characters(const char *from, const char *to) {
    size_t count = 0;
    for (; from < to; from++)
        count += !pdec_continues_character(*from);
    return count;
}

#endif
