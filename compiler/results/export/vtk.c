#include "base/memory.h"
#include "points/domain.h"
#include "results/export/export.h"
#include "save.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_AXES = 3,
    SUFFIX = sizeof "[1]" - 1,
    MOST_POINTS = 50000000
};

typedef struct {
    const PdecOutputs *outputs;
    size_t axes[MOST_AXES], axis_count; /* the coordinates that are x, y and z */
    size_t counts[MOST_AXES], strides[MOST_AXES];
    size_t point_count, kept_count;
    double *coordinates, *values;
    size_t *numbers; /* of each point in the file; PDEC_NONE outside the domain */
} Mesh;

static void write_double(FILE *stream, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    fwrite_unlocked(&(uint64_t){htobe64(bits)}, sizeof bits, 1, stream);
}

static void write_integer(FILE *stream, size_t value) {
    fwrite_unlocked(&(uint32_t){htobe32((uint32_t)value)}, sizeof(uint32_t), 1, stream);
}

/* `width` numbers for each point that is kept, from the first `count` of the columns, and then zeros. */
static void write_tuples(FILE *stream, const Mesh *mesh, const double *const *columns, size_t count, size_t width) {
    for (size_t i = 0; i < mesh->point_count; i++)
        for (size_t c = 0; c < width && mesh->numbers[i] != PDEC_NONE; c++)
            write_double(stream, c < count ? columns[c][i] : 0);
    fputc('\n', stream);
}

/* The corners of the cell that starts at a point, in VTK's order. False where one is missing. */
static bool find_corners(const Mesh *mesh, size_t point, size_t corners[static 1 << MOST_AXES]) {
    static const unsigned order[] = {0, 1, 3, 2, 4, 5, 7, 6};
    for (size_t a = 0; a < mesh->axis_count; a++)
        if (point / mesh->strides[a] % mesh->counts[a] + 1 == mesh->counts[a])
            return false;
    for (size_t c = 0; c < (size_t)1 << mesh->axis_count; c++) {
        size_t corner = point;
        for (size_t a = 0; a < mesh->axis_count; a++)
            corner += (order[c] >> a & 1) * mesh->strides[a];
        if ((corners[c] = mesh->numbers[corner]) == PDEC_NONE)
            return false;
    }
    return true;
}

static void write_cells(FILE *stream, const Mesh *mesh) {
    static const size_t types[] = {1, 3, 9, 12}; /* vertex, line, quadrilateral, hexahedron */
    const size_t corner_count = (size_t)1 << mesh->axis_count;
    size_t corners[1 << MOST_AXES] = {}, count = 0;
    for (size_t i = 0; i < mesh->point_count; i++)
        count += find_corners(mesh, i, corners);
    fprintf(stream, "CELLS %zu %zu\n", count, count * (corner_count + 1));
    for (size_t i = 0; i < mesh->point_count; i++) {
        if (!find_corners(mesh, i, corners))
            continue;
        write_integer(stream, corner_count);
        for (size_t c = 0; c < corner_count; c++)
            write_integer(stream, corners[c]);
    }
    fprintf(stream, "\nCELL_TYPES %zu\n", count);
    for (size_t i = 0; i < count; i++)
        write_integer(stream, types[mesh->axis_count]);
    fputc('\n', stream);
}

/* The format takes no spaces in names, and VTK decodes this escape. */
static void write_name(FILE *stream, const char *name, size_t length) {
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)name[i];
        fprintf(stream, byte <= ' ' || byte > '~' || byte == '%' || byte == '"' ? "%%%02X" : "%c", byte);
    }
}

/* Whether a column is named as component `index`, from 0 to 8, of the vector that starts at column `first`. */
static bool is_component(const PdecOutputs *outputs, size_t first, size_t index) {
    const size_t length = strlen(outputs->names[first]);
    const char suffix[] = {'[', (char)('1' + index), ']', '\0'};
    return first + index < outputs->column_count && length > SUFFIX &&
           !strncmp(outputs->names[first + index], outputs->names[first], length - SUFFIX) &&
           !strcmp(outputs->names[first + index] + length - SUFFIX, suffix);
}

/* How many columns the array at `first` takes. A pair or triple that matches the mesh's axes stays a vector, for glyphs
 * and streamlines. */
static size_t array_size(const Mesh *mesh, size_t first) {
    size_t size = 0;
    while (size <= MOST_AXES && is_component(mesh->outputs, first, size))
        size++;
    return size > 1 && size == mesh->axis_count ? size : 1;
}

static void write_arrays(FILE *stream, const Mesh *mesh) {
    const PdecOutputs *outputs = mesh->outputs;
    size_t array_count = 0;
    for (size_t first = 0; first < outputs->column_count; first += array_size(mesh, first))
        array_count++;
    fprintf(stream, "POINT_DATA %zu\nFIELD outputs %zu\n", mesh->kept_count, array_count);
    for (size_t first = 0; first < outputs->column_count; first += array_size(mesh, first)) {
        const size_t size = array_size(mesh, first), width = size > 1 ? MOST_AXES : 1;
        const double *columns[MOST_AXES] = {nullptr};
        for (size_t c = 0; c < size; c++)
            columns[c] = mesh->values + (first + c) * mesh->point_count;
        write_name(stream, outputs->names[first], strlen(outputs->names[first]) - (size > 1 ? SUFFIX : 0));
        fprintf(stream, " %zu %zu double\n", width, mesh->kept_count);
        write_tuples(stream, mesh, columns, size, width);
    }
}

static void write_mesh(FILE *stream, const void *context) {
    const Mesh *mesh = context;
    fputs("# vtk DataFile Version 4.2\npdec solution over", stream);
    const double *columns[MOST_AXES] = {nullptr};
    for (size_t a = 0; a < mesh->axis_count; a++) {
        fprintf(stream, " %.60s", mesh->outputs->instance->program->coordinates[mesh->axes[a]].name);
        columns[a] = mesh->coordinates + mesh->axes[a] * mesh->point_count;
    }
    fprintf(stream, "\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS %zu double\n", mesh->kept_count);
    write_tuples(stream, mesh, columns, mesh->axis_count, MOST_AXES);
    write_cells(stream, mesh);
    write_arrays(stream, mesh);
}

/* Space comes first, then time and parameters. False where more than three coordinates vary. */
static bool choose_axes(Mesh *mesh, const PdecProgram *program, const PdecGrid *grid) {
    for (PdecRole role = PDEC_SPACE; role <= PDEC_PARAMETER; role++)
        for (size_t a = 0, stride = 1; a < grid->axis_count; stride *= pdec_max(grid->axes[a++].count, 1)) {
            if (grid->axes[a].count < 2 || program->coordinates[a].role != role)
                continue;
            if (mesh->axis_count == MOST_AXES)
                return false;
            mesh->axes[mesh->axis_count] = a;
            mesh->counts[mesh->axis_count] = grid->axes[a].count;
            mesh->strides[mesh->axis_count++] = stride;
        }
    return true;
}

static void number_points(Mesh *mesh, const PdecGrid *grid) {
    bool is_known[PDEC_MAX_COORDINATES], *inside = PDEC_NEW(bool, mesh->point_count);
    for (size_t a = 0; a < grid->axis_count; a++)
        is_known[a] = grid->axes[a].count > 0;
    pdec_domain_contains(mesh->outputs->instance, is_known, mesh->coordinates, mesh->point_count, inside);
    for (size_t i = 0; i < mesh->point_count; i++)
        mesh->numbers[i] = inside[i] ? mesh->kept_count++ : PDEC_NONE;
    free(inside);
}

bool export_vtk(const Solution *solution, const PdecGrid *grid, const char *path, PdecDiagnostics *diagnostics) {
    Mesh mesh = {.outputs = solution->outputs, .point_count = pdec_grid_size(grid)};
    if (!choose_axes(&mesh, solution->instance->program, grid) || mesh.point_count > MOST_POINTS) {
        pdec_report(diagnostics, (PdecMessage){.help = "fix a coordinate, as with --at t=1, or take a coarser --grid"},
                    "a VTK file spans at most %d coordinates and %d points", MOST_AXES, MOST_POINTS);
        return false;
    }
    mesh.coordinates = PDEC_NEW(double, (grid->axis_count * mesh.point_count));
    mesh.values = PDEC_NEW(double, (mesh.outputs->column_count * mesh.point_count));
    mesh.numbers = PDEC_NEW(size_t, mesh.point_count);
    pdec_grid_points(grid, 0, mesh.point_count, mesh.coordinates);
    pdec_outputs_values(mesh.outputs, mesh.coordinates, mesh.point_count, mesh.values);
    number_points(&mesh, grid);
    if (mesh.kept_count == 0)
        pdec_report(diagnostics, (PdecMessage){.help = "take a finer --grid, or another slice with --at"},
                    "no point of the grid lies in the domain");
    const bool is_written = mesh.kept_count && save_file(path, write_mesh, &mesh, diagnostics);
    free(mesh.numbers);
    free(mesh.values);
    free(mesh.coordinates);
    return is_written;
}
