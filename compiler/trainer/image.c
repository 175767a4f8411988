#include "trainer/image.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct Shape Shape;

/* A pointer to an array. Its length is the product of `factor` and the counts that are named. */
typedef struct {
    size_t offset;
    const Shape *items;
    size_t factor;
    size_t own_count, program_count; /* offsets in the same struct and in the program, or PDEC_NONE */
} Pointer;

/* A struct is copied as bytes, so only its pointers are listed. A test holds these lists against the headers. */
struct Shape {
    size_t size;
    const Pointer *pointers;
    size_t pointer_count;
    void (*clear_padding)(void *item);
};

static const Shape text = {.size = 1}; /* its length is that of the string */
static const Shape characters = {.size = 1}, truths = {.size = sizeof(bool)}, indices = {.size = sizeof(size_t)},
                   numbers = {.size = sizeof(double)};
static const Shape texts = {sizeof(char *), &(const Pointer){0, &text, 1, PDEC_NONE, PDEC_NONE}, 1, nullptr};

#define POINTER(Type, field, items, factor, own, program) {offsetof(Type, field), &(items), factor, own, program}
#define TEXT(Type, field) POINTER(Type, field, text, 1, PDEC_NONE, PDEC_NONE)
#define ARRAY(Type, field, items, count) POINTER(Type, field, items, 1, offsetof(Type, count), PDEC_NONE)
#define PER_COORDINATE(Type, field, items)                                                                             \
    POINTER(Type, field, items, 1, PDEC_NONE, offsetof(PdecProgram, coordinate_count))

/* Padding holds scraps of the compiler's memory, which would make two builds of one program differ. */
#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(item) __builtin_clear_padding(item)
#else
#define CLEAR_PADDING(item) (void)(item)
#endif

#define SHAPE(name, Type, ...)                                                                                         \
    static void clear_##name(void *item) {                                                                             \
        CLEAR_PADDING((Type *)item);                                                                                   \
    }                                                                                                                  \
    static const Pointer name##_pointers[] = {__VA_ARGS__};                                                            \
    static const Shape name = {sizeof(Type), name##_pointers, PDEC_LENGTH(name##_pointers), clear_##name}

SHAPE(constants, PdecConstant, TEXT(PdecConstant, name));
SHAPE(coordinates, PdecCoordinate, TEXT(PdecCoordinate, name));
SHAPE(unknowns, PdecUnknown, TEXT(PdecUnknown, name), ARRAY(PdecUnknown, guesses, indices, size));
SHAPE(networks, PdecNetwork, TEXT(PdecNetwork, name), ARRAY(PdecNetwork, outputs, texts, output_count),
      ARRAY(PdecNetwork, coordinates, indices, coordinate_count), ARRAY(PdecNetwork, widths, indices, depth),
      TEXT(PdecNetwork, activation));
SHAPE(files, PdecFile, TEXT(PdecFile, path));
SHAPE(externals, PdecExternal, TEXT(PdecExternal, name), TEXT(PdecExternal, column),
      ARRAY(PdecExternal, coordinates, indices, arity),
      POINTER(PdecExternal, vertices, indices, 2, offsetof(PdecExternal, vertex_count), PDEC_NONE));
SHAPE(levels, PdecLevel, PER_COORDINATE(PdecLevel, reads, truths), ARRAY(PdecLevel, inputs, indices, input_count));
SHAPE(conditions, PdecCondition);
SHAPE(places, PdecPlace, PER_COORDINATE(PdecPlace, uses, truths), PER_COORDINATE(PdecPlace, columns, texts));
SHAPE(inputs, PdecInput, TEXT(PdecInput, column));
SHAPE(formulas, PdecFormula);
SHAPE(sites, PdecSite);
SHAPE(kernels, PdecKernel, ARRAY(PdecKernel, inputs, indices, input_count), ARRAY(PdecKernel, sites, sites, site_count),
      ARRAY(PdecKernel, seeds, indices, stage_count),
      POINTER(PdecKernel, reads_output, truths, 1, offsetof(PdecKernel, component_count),
              offsetof(PdecProgram, output_total)));
SHAPE(terms, PdecTerm, TEXT(PdecTerm, name), ARRAY(PdecTerm, is_inequality, truths, component_count));
SHAPE(outputs, PdecOutput, TEXT(PdecOutput, name));
SHAPE(audits, PdecAudit, TEXT(PdecAudit, subject));
SHAPE(options, PdecOption, TEXT(PdecOption, name), TEXT(PdecOption, value));
SHAPE(stages, PdecStage, TEXT(PdecStage, method), ARRAY(PdecStage, options, options, option_count));

#define PART(Type, part) ARRAY(Type, part##s, part##s, part##_count)
SHAPE(programs, PdecProgram, TEXT(PdecProgram, path), TEXT(PdecProgram, text), PART(PdecProgram, constant),
      PART(PdecProgram, coordinate), PART(PdecProgram, unknown), PART(PdecProgram, network), PART(PdecProgram, file),
      PART(PdecProgram, external), PART(PdecProgram, level), PART(PdecProgram, condition), PART(PdecProgram, place),
      PART(PdecProgram, input), PART(PdecProgram, formula), PART(PdecProgram, kernel), PART(PdecProgram, term),
      PART(PdecProgram, output), PART(PdecProgram, stage), PART(PdecProgram, audit));

SHAPE(contents, PdecFileContent, TEXT(PdecFileContent, path), ARRAY(PdecFileContent, bytes, characters, size));
SHAPE(trainers, PdecTrainer, POINTER(PdecTrainer, program, programs, 1, PDEC_NONE, PDEC_NONE),
      ARRAY(PdecTrainer, files, contents, file_count), ARRAY(PdecTrainer, sets, texts, set_count),
      ARRAY(PdecTrainer, constants, numbers, constant_total));

typedef struct {
    const Image *image;
    const PdecProgram *program;
    size_t label_count;
} Writer;

/* An address within an array: where it stands, and the label that it refers to. */
typedef struct {
    size_t offset, label;
} Link;

static size_t count_at(const void *holder, size_t offset) {
    return offset == PDEC_NONE ? 1 : *(const size_t *)((const char *)holder + offset);
}

static int compare_links(const void *a, const void *b) {
    const size_t left = ((const Link *)a)->offset, right = ((const Link *)b)->offset;
    return (left > right) - (left < right);
}

static void write_bytes(const Image *image, const char *bytes, size_t size) {
    if (size == 0)
        return;
    fprintf(image->assembly, ".incbin \"%s\", %ld, %zu\n", image->bytes_path, ftell(image->bytes), size);
    fwrite(bytes, 1, size, image->bytes);
}

static size_t write_block(Writer *writer, const char *bytes, size_t size, const Link *links, size_t link_count) {
    const Image *image = writer->image;
    fprintf(image->assembly, ".balign 8\n.L%zu:\n", writer->label_count);
    size_t at = 0;
    for (const Link *link = links; link < links + link_count; link++) {
        write_bytes(image, bytes + at, link->offset - at);
        fprintf(image->assembly, ".quad .L%zu\n", link->label);
        at = link->offset + sizeof(void *);
    }
    write_bytes(image, bytes + at, size - at);
    return writer->label_count++;
}

/* Writes what the items point to and then the items, and returns their label. */
static size_t write_array(Writer *writer, const Shape *shape, const char *items, size_t count) {
    const size_t size = shape == &text ? strlen(items) + 1 : count * shape->size;
    Link *links = PDEC_NEW(Link, count * shape->pointer_count + 1);
    size_t link_count = 0;
    for (size_t i = 0; i < count * shape->pointer_count; i++) {
        const Pointer *pointer = &shape->pointers[i % shape->pointer_count];
        const size_t start = i / shape->pointer_count * shape->size;
        const char *target = *(const char *const *)(items + start + pointer->offset);
        const size_t length = pointer->factor * count_at(items + start, pointer->own_count) *
                              count_at(writer->program, pointer->program_count);
        if (target)
            links[link_count++] = (Link){start + pointer->offset, write_array(writer, pointer->items, target, length)};
    }
    qsort(links, link_count, sizeof *links, compare_links);
    char *copy = shape->clear_padding ? memcpy(pdec_reserve(size + 1, 1), items, size) : nullptr;
    for (size_t i = 0; copy && i < count; i++)
        shape->clear_padding(copy + i * shape->size);
    const size_t label = write_block(writer, copy ? copy : items, size, links, link_count);
    free(copy);
    free(links);
    return label;
}

void image_write(const Image *image, const PdecTrainer *trainer, const char *const codes[PDEC_ISA_COUNT]) {
    fputs(".section .note.GNU-stack, \"\", %progbits\n.section .data.rel.ro, \"aw\"\n"
          ".globl pdec_trainer, pdec_trainer_codes\n.balign 8\npdec_trainer_codes:\n",
          image->assembly);
    for (PdecIsa isa = 0; isa < PDEC_ISA_COUNT; isa++)
        fprintf(image->assembly, ".quad %s\n", codes[isa] ? codes[isa] : "0");
    const size_t root = write_array(&(Writer){image, trainer->program, 0}, &trainers, (const char *)trainer, 1);
    fprintf(image->assembly, ".set pdec_trainer, .L%zu\n", root);
}
