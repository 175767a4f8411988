/* The one interface between the compiler and the runtime: what a compiled problem offers.
 *
 * A program has two halves. PdecProgram is plain data, the same for every processor; its parts refer to each other by
 * index. PdecCode is the table of vector routines that the compiler generates for one instruction set. The routines do
 * all arithmetic on points and own no memory; runtime/kernel calls them tile by tile, so that a tile goes through the
 * networks, the residual and back while it is in cache. Since widths and depths are arguments of the routines, a
 * network can grow in a trainer that has no compiler. */
#ifndef PDEC_PROGRAM_H
#define PDEC_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

constexpr size_t PDEC_NONE = SIZE_MAX; /* an index that refers to nothing */

/* A point that a user gives may miss the domain by this part of the box, as one does that is written to six digits. */
constexpr double PDEC_ROUNDING = 1e-5;

enum {
    PDEC_MAX_ORDER = 15,                       /* of a derivative, counting those that adjoints add */
    PDEC_MAX_COORDINATES = 128,                /* an axis fits a byte */
    PDEC_MAX_ARITY = PDEC_MAX_COORDINATES + 3, /* of any call: that of a root of `kle` */
    PDEC_MAX_HOLES = 8,                        /* that get points and features of their own */
    PDEC_MAX_HOLE_AXES = 3,
    PDEC_MAX_LANES = 16,    /* points in the widest vector */
    PDEC_CELLS_AT_ONCE = 4, /* that a rule may take */
    PDEC_ALIGNMENT = 64     /* bytes in the widest vector */
};

typedef enum {
    PDEC_F64,
    PDEC_F32
} PdecPrecision;

/* Bytes of the program's text, so that the runtime's errors are located too. */
typedef struct {
    size_t start, end;
} PdecSpan;

/* A partial derivative: the arguments that it is taken by, in rising order. Unused entries are zero. */
typedef struct {
    uint8_t order;
    uint8_t axes[PDEC_MAX_ORDER];
} PdecPartial;

/* ---- Declarations ----
 * Every number that `--set` can change is an index into the *scalars*, one array of doubles. It starts with the
 * constants, and also holds what `prepare` derives from them and the values that training changes. */

typedef struct {
    const char *name;
    size_t first, size; /* scalars; a number has size 1 */
    bool is_vector;
    bool fixes_shape; /* the code depends on its value, so only compiling again can change it */
    PdecSpan span;
} PdecConstant;

typedef enum {
    PDEC_SPACE,
    PDEC_TIME,
    PDEC_PARAMETER
} PdecRole;

typedef struct {
    const char *name;
    PdecRole role;
    bool periodic;
    size_t low, high; /* scalars */
    PdecSpan span;
} PdecCoordinate;

typedef struct {
    const char *name;
    size_t first, size; /* among the components of all unknowns */
    bool is_vector;
    const size_t *guesses; /* a scalar for each component */
    size_t low, high;      /* scalars, or PDEC_NONE */
    PdecSpan span;
} PdecUnknown;

/* The activations of a network whose shape the runtime chooses. A stated shape has its own at index 0. */
enum {
    PDEC_TANH,
    PDEC_SINE,
    PDEC_MAX_ACTIVATIONS
};

typedef struct {
    const char *name; /* the outputs' names, joined by `_` */
    const char *const *outputs;
    size_t output_count, first_output; /* among the outputs of all networks */
    const size_t *coordinates;
    size_t coordinate_count;
    size_t feature_count;   /* what the first layer reads, each within about [-1, 1] */
    size_t gate_count;      /* features of the affine gates on the hidden units; 0 without gates */
    size_t fourier_count;   /* random frequencies: a fixed first layer of twice as many PDEC_SINE units */
    const size_t *widths;   /* of the hidden layers, where stated */
    size_t depth;           /* 0 where the runtime chooses */
    size_t weight_count;    /* of the layers that are stated */
    const char *activation; /* the name of the stated one, or nullptr */
    size_t kernel, place;   /* its outputs, and the domain in its coordinates */
    PdecSpan span;
} PdecNetwork;

typedef struct {
    const char *path; /* as written, relative to the program's file */
    PdecSpan span;
} PdecFile;

typedef enum {
    PDEC_MONOTONE,
    PDEC_SPLINE,
    PDEC_LINEAR,
    PDEC_STEP
} PdecInterpolation;

typedef enum {
    PDEC_FIELD,   /* a tabulated function of `coordinates` */
    PDEC_POLYGON, /* the signed distance from a polygon, of (x, y) */
    PDEC_KLE,     /* of constants (term from 0, axis, length, side 1, ..., side n): that term's root w on that axis */
    PDEC_OUTSIDE  /* of `coordinates`: 1 where no point of the domain has them, and else 0 */
} PdecExternalKind;

/* A function that the runtime evaluates for generated code, with its derivatives. */
typedef struct {
    PdecExternalKind kind;
    const char *name;
    size_t arity;
    size_t file; /* or PDEC_NONE */
    const char *column;
    const size_t *coordinates;
    PdecInterpolation interpolation;
    const size_t *vertices; /* scalars x1, y1, x2, ... of a polygon written inline */
    size_t vertex_count;
    PdecSpan span;
} PdecExternal;

/* ---- Places ---- */

/* A function of the point whose zero set bounds or picks a place. */
typedef struct {
    size_t formula;       /* its value, then its slope along each coordinate */
    size_t axis;          /* where it is a multiple of `coordinate - position`; else PDEC_NONE */
    size_t position;      /* a scalar */
    size_t polygon;       /* the external, where it is a polygon's distance at the point itself; else PDEC_NONE */
    const bool *reads;    /* for each coordinate */
    const size_t *inputs; /* among the program's: table columns, which the formula reads after the coordinates */
    size_t input_count;
} PdecLevel;

typedef enum {
    PDEC_BELOW,    /* level < 0 */
    PDEC_AT_MOST,  /* level <= 0 */
    PDEC_ON,       /* level = 0 */
    PDEC_AT_LEAST, /* level >= 0 */
    PDEC_ABOVE,    /* level > 0 */
    PDEC_AND,
    PDEC_OR,
    PDEC_NOT
} PdecConditionKind;

typedef struct {
    PdecConditionKind kind;
    size_t level;
    size_t left, right; /* earlier conditions; `not` has the left alone */
} PdecCondition;

/* A disc or a ball that the domain leaves out. */
typedef struct {
    size_t axes[PDEC_MAX_HOLE_AXES], axis_count;
    size_t centre[PDEC_MAX_HOLE_AXES], radius; /* scalars */
} PdecHole;

typedef enum {
    PDEC_INTERIOR,
    PDEC_BOUNDARY,
    PDEC_FIRST_TIME,
    PDEC_LAST_TIME
} PdecRegion;

typedef struct {
    PdecRegion region;
    size_t where;               /* a condition, or PDEC_NONE */
    const bool *uses;           /* for each coordinate: whether the place spans it. The others rest at their low end. */
    size_t file;                /* the table whose rows are the points, or PDEC_NONE */
    const char *const *columns; /* with a file: each coordinate's column, nullptr where it is not read */
    size_t missing;             /* a scalar that marks an empty cell, or PDEC_NONE */
    PdecSpan span;
} PdecPlace;

/* ---- Kernels ----
 * Points are stored by column: the coordinates, then a kernel's inputs, then its hoisted values. */

typedef enum {
    PDEC_NORMAL,  /* a component of the outward unit normal */
    PDEC_COLUMN,  /* a column of the place's table */
    PDEC_INTEGRAL /* an integral over space, at the point's time and parameters */
} PdecInputKind;

typedef struct {
    PdecInputKind kind;
    size_t axis;          /* the normal's coordinate */
    const char *column;   /* the column's name */
    size_t kernel, place; /* the integrand and where it is integrated */
    PdecSpan span;
} PdecInput;

/* A function of the coordinates and the constants alone. */
typedef struct {
    size_t map, count; /* of results */
} PdecFormula;

/* One evaluation of a network within a kernel. It carries `streams` derivatives through the layers, the value first.
 * The other numbers are slots of the *frame*: an array of vectors in the networks' precision, a lane for each point. */
typedef struct {
    size_t network, streams;
    size_t stage;                       /* sites whose arguments read other sites come in a later stage */
    size_t features;                    /* [feature, then a row for the bias][stream] */
    size_t gates;                       /* likewise */
    size_t coefficients;                /* the constants of the activation, then those of the collapsed streams */
    size_t outputs;                     /* [output][stream] */
    size_t adjoints;                    /* likewise */
    size_t outer;                       /* index of a PdecOuter */
    size_t rules[PDEC_MAX_ACTIVATIONS]; /* indices of PdecRule, or PDEC_NONE */
} PdecSite;

/* Scalar functions of the point and the networks, its *components*, in the user's units. */
typedef struct {
    size_t component_count;
    const size_t *inputs; /* among the program's */
    size_t input_count, hoisted_count;
    const PdecSite *sites; /* by stage */
    size_t site_count, stage_count;
    size_t frame_size;
    size_t hoist;        /* map: columns to hoisted columns; PDEC_NONE without any */
    const size_t *seeds; /* a map for each stage: columns and frame to its sites' features and coefficients */
    size_t residual;     /* map: columns and frame to a row for each component */
    /* Map: reads a row for each component's adjoint. Writes the sites' adjoints, and further rows with the adjoint of
     * each unknown and then of each input. PDEC_NONE where the kernel is not differentiated. */
    size_t adjoint;
    const bool *reads_output; /* [component][output of any network] */
} PdecKernel;

/* ---- Terms ---- */

typedef enum {
    PDEC_EQUATION,
    PDEC_INITIAL,
    PDEC_FINAL,
    PDEC_BOUNDARY_TERM,
    PDEC_CONSTRAINT,
    PDEC_DATA,
    PDEC_MINIMIZE,
    PDEC_REFERENCE
} PdecTermKind;

typedef struct {
    const char *name; /* unique in the program */
    PdecTermKind kind;
    size_t place;
    size_t component_count;
    /* Left side minus right side, or the integrand of `minimize`. A reference has twice as many components: each left
     * side, then each right side. */
    size_t kernel;
    const bool *is_inequality; /* for each component: it holds when it is at most 0 */
    /* A kernel with each component's natural size, in its units: what it would change by if each derivative that it
     * reads changed by its own size. It can be run on the points of `kernel`. PDEC_NONE for a reference. */
    size_t size;
    /* `minimize` alone: a kernel with the `curvature_size` network values and unknowns that the integrand reads, then
     * its Hessian in them by rows. It can be run on the points of `kernel`. */
    size_t curvature, curvature_size;
    size_t order;      /* the highest derivative that it reads */
    size_t time_order; /* likewise in time */
    bool is_local;     /* it reads networks at the point's own time alone */
    size_t points;     /* as stated; else 0 */
    size_t weight;     /* a scalar */
    /* Where it holds `integral(f, s, a, b)`: `kernel` with twice as many nodes, which can be run on the same points.
     * Else PDEC_NONE. */
    size_t refined;
    PdecSpan span;
} PdecTerm;

typedef struct {
    const char *name;
    size_t kernel;  /* one component for a scalar */
    size_t place;   /* the domain, spanning the coordinates that the output depends on */
    size_t refined; /* as for a term */
    /* A kernel that is above 0 where the output calls a network outside the domain. PDEC_NONE where it never does. */
    size_t strays;
    PdecSpan span;
} PdecOutput;

typedef enum {
    PDEC_AUDIT_RANGE,  /* components: how far an argument lies outside its range, over the range; the argument */
    PDEC_AUDIT_STRAY,  /* the `strays` of an output that is one number */
    PDEC_AUDIT_JUMP,   /* components: a level; the factor of the delta function on it that differentiating dropped */
    PDEC_AUDIT_FINITE, /* component: a part of the term that may fail to be finite. Inner parts come first. */
    PDEC_AUDIT_COVER   /* the place is the part of the boundary that no term covers */
} PdecAuditKind;

/* A mistake that shows only on points. */
typedef struct {
    PdecAuditKind kind;
    size_t term; /* PDEC_NONE in an output, and in an integral over space */
    size_t place;
    size_t kernel, component; /* it can be run on the term's points, and has sites only for PDEC_AUDIT_FINITE */
    const char *subject;      /* the expression in question */
    size_t coordinate;        /* whose range is meant */
    PdecSpan span;
} PdecAudit;

/* An option of `train`, as it would be typed on the command line. */
typedef struct {
    const char *name, *value;
    PdecSpan span;
} PdecOption;

typedef struct {
    const char *method;
    const PdecOption *options;
    size_t option_count;
    PdecSpan span;
} PdecStage;

typedef struct {
    const char *path, *text; /* of the .pde file */
    PdecPrecision precision; /* of the networks' layers; all else is f64 */

    size_t scalar_count;
    size_t prepare;         /* map of one lane: reads a given value or NaN for each constant, writes the scalars */
    size_t constant_total;  /* scalars that are constants */
    size_t unknown_scalars; /* where the unknowns' values start */
    size_t unknown_total;
    size_t output_scalars; /* where the outputs' pairs (offset, scale) start: output = offset + scale * network */
    size_t output_total;
    size_t domain; /* a condition, or PDEC_NONE for the whole box */
    PdecHole holes[PDEC_MAX_HOLES];
    size_t hole_count;

    PdecConstant *constants;
    PdecCoordinate *coordinates;
    PdecUnknown *unknowns;
    PdecNetwork *networks;
    PdecFile *files;
    PdecExternal *externals;
    PdecLevel *levels;
    PdecCondition *conditions;
    PdecPlace *places;
    PdecInput *inputs;
    PdecFormula *formulas;
    PdecKernel *kernels;
    PdecTerm *terms;
    PdecOutput *outputs;
    PdecStage *stages;
    PdecAudit *audits;
    size_t constant_count, coordinate_count, unknown_count, network_count, file_count, external_count, level_count,
        condition_count, place_count, input_count, formula_count, kernel_count, term_count, output_count, stage_count,
        audit_count;
} PdecProgram;

/* ---- Generated code ---- */

typedef struct PdecExternals PdecExternals;

/* Evaluates a derivative of an external function at one vector of points. `arguments` is [argument][point]. */
typedef void PdecExternalCall(const PdecExternals *externals, size_t external, const PdecPartial *partial,
                              const double *arguments, double *results, size_t count);

typedef struct {
    const double *scalars;
    PdecExternalCall *call;
    const PdecExternals *externals;
} PdecContext;

/* Straight-line arithmetic on one vector of points, in f64. Strides count doubles. */
typedef void PdecMap(const PdecContext *context, const double *columns, size_t column_stride, double *rows,
                     size_t row_stride, void *frame);

/* Below, memory is in the networks' precision and aligned, and strides count bytes. A *cell* is a vector for each
 * stream of one unit. */

/* Works on `count` units, each of `vectors` cells. The arrays lie apart, and those of gates matter only where there are
 * gates. Each vector has its own coefficients, `stride` apart. `saved` is room for the activation's costly parts,
 * `saved_count` vectors a cell; it and `sums` need room for PDEC_CELLS_AT_ONCE more cells. */
typedef void PdecActivate(void *sums, void *gates, void *units, void *slopes, void *gate_slopes, void *saved,
                          const void *coefficients, size_t stride, size_t count, size_t vectors);

/* The last two routines are nullptr where no differentiated kernel uses the rule. */
typedef struct {
    /* From sums and gates to units. It writes the constant 1 as one more, so that a bias is one more row of weights. */
    PdecActivate *forward;
    PdecActivate *tracing; /* the same, and the units' slopes by the sums and by the gates */
    PdecActivate *adjoint; /* from the slopes and the adjoints in `units` to those of the sums and the gates */
    size_t saved_count;
} PdecRule;

/* result[i][j] = the dot product over streams of cell a[i] and cell b[j], lane by lane; or +=. */
typedef void PdecOuter(void *result, size_t result_stride, const void *a, size_t a_stride, size_t a_count,
                       const void *b, size_t b_stride, size_t b_count, size_t accumulate);

/* c = a b, or c += a b. `a` is `rows` x `depth` numbers, with a depth of 1 or more; `b` and `c` have `vectors` vectors
 * in a row. */
typedef void PdecProduct(void *c, size_t c_stride, const void *a, size_t a_stride, const void *b, size_t b_stride,
                         size_t rows, size_t depth, size_t vectors, size_t accumulate);

/* Transposes a matrix of `down` x `across` square blocks, each one vector wide. */
typedef void PdecTranspose(void *to, size_t to_stride, const void *from, size_t from_stride, size_t down,
                           size_t across);

typedef struct {
    size_t lanes;
    PdecProduct *product;
    PdecTranspose *transpose;
} PdecAlgebra;

/* The only symbol that a generated object exports. */
typedef struct {
    PdecAlgebra layers; /* in the networks' precision; its lanes are those of every map and rule */
    PdecAlgebra wide;   /* in f64, for Gram matrices */
    PdecMap *const *maps;
    const PdecRule *rules;
    PdecOuter *const *outers;
} PdecCode;

#endif
