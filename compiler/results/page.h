/* The report's HTML. All text is escaped, pictures are embedded as images, and the page runs and fetches nothing. */
#ifndef PDEC_RESULTS_PAGE_H
#define PDEC_RESULTS_PAGE_H

#include "results/picture/figure.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    const char *title;
    size_t end; /* of its figures in the album; they start where those of the section before end */
} Section;

typedef struct {
    const char *name, *text; /* of the program */
    const json_t *summary;
    const Album *album;
    const Section *sections;
    size_t section_count;
    const char *pictures; /* an SVG document for each figure, end to end; or nullptr */
    const char *failure;  /* why there are none */
} Page;

void page_write(FILE *stream, const void *context); /* a Page */

#endif
