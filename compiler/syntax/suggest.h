/* Near misses: the candidate that a misspelt word was most likely meant to be. */
#ifndef PDEC_SYNTAX_SUGGEST_H
#define PDEC_SYNTAX_SUGGEST_H

#include <stddef.h>

/* Start with the word alone. */
typedef struct {
    const char *word;
    const char *best; /* nullptr while nothing is near */
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);

#endif
