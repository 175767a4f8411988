/* Any text as a program: parsing, checking and listing it must neither crash, leak nor take long. */
#include "base/memory.h"
#include "model/check.h"
#include "model/listing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = memcpy(PDEC_NEW(char, size + 1), bytes, size), *printed = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&printed, &length);
    Problem *problem = problem_check(&(CheckRequest){.file = {"fuzz.pde", text}}, &(PdecDiagnostics){.stream = stream});
    if (problem) {
        listing_declarations(stream, problem);
        for (size_t t = 0; t < problem->program.term_count; t++)
            listing_term(stream, problem, t, SIZE_MAX);
        listing_outputs(stream, problem, SIZE_MAX);
    }
    problem_destroy(problem);
    fclose(stream);
    free(printed);
    free(text);
    return 0;
}
