/* Every step of the tape becomes a tensor of f64 with a row for each point, or one that broadcasts to that. */
#include "base/memory.h"
#include "results/export/export.h"
#include "results/export/protobuf.h"
#include "results/export/restate.h"
#include "results/export/tape.h"
#include "save.h"

#include <jansson.h>
#include <stdlib.h>

/* Field numbers and constants of onnx.proto. */
/* clang-format off */
enum {
    MODEL_IR_VERSION = 1, MODEL_PRODUCER = 2, MODEL_PRODUCER_VERSION = 3, MODEL_GRAPH = 7, MODEL_OPSET = 8,
    MODEL_METADATA = 14, OPSET_VERSION = 2, ENTRY_KEY = 1, ENTRY_VALUE = 2,
    GRAPH_NODE = 1, GRAPH_NAME = 2, GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12,
    CALL_INPUT = 1, CALL_OUTPUT = 2, CALL_TYPE = 4, CALL_ATTRIBUTE = 5,
    ATTRIBUTE_NAME = 1, ATTRIBUTE_INTEGER = 3, ATTRIBUTE_TYPE = 20, ATTRIBUTE_IS_INTEGER = 2,
    TENSOR_DIMENSIONS = 1, TENSOR_TYPE = 2, TENSOR_NAME = 8, TENSOR_BYTES = 9,
    VALUE_NAME = 1, VALUE_TYPE = 2, TYPE_TENSOR = 1, TYPE_ELEMENT = 1, TYPE_SHAPE = 2, SHAPE_DIMENSION = 1,
    DIMENSION_SIZE = 1, DIMENSION_NAME = 2,
    INT64 = 7, BOOLEAN = 9, DOUBLE = 11,
    IR_VERSION = 7, OPSET = 13
};

static const char *const call_types[OP_COUNT] = {
    [OP_ADD] = "Add", [OP_SUBTRACT] = "Sub", [OP_MULTIPLY] = "Mul", [OP_DIVIDE] = "Div", [OP_POWER] = "Pow",
    [OP_NEGATE] = "Neg", [OP_LESS] = "Less", [OP_AT_MOST] = "LessOrEqual", [OP_EQUAL] = "Equal",
    [OP_AND] = "Min", [OP_OR] = "Max", [OP_SIN] = "Sin", [OP_TANH] = "Tanh", [OP_EXP] = "Exp", [OP_LOG] = "Log",
    [OP_SQRT] = "Sqrt", [OP_ABS] = "Abs", [OP_SIGN] = "Sign", [OP_FLOOR] = "Floor", [OP_MIN] = "Min", [OP_MAX] = "Max"
};
/* clang-format on */

typedef const char *Name;

typedef struct {
    const Tape *tape;
    Message graph;
    size_t name_count;
    Name *steps, *tables;
    Name column_shape; /* [points, 1] */
} Builder;

static Name new_name(Builder *builder) {
    return pdec_arena_format(builder->tape->arena, "v%zu", builder->name_count++);
}

/* Of eight-byte numbers, which ONNX stores little-endian, as our targets do. */
static Name add_tensor(Builder *builder, unsigned type, const void *numbers, size_t rank, const size_t *dimensions) {
    const Name name = new_name(builder);
    Message tensor = {};
    size_t count = 1;
    for (size_t d = 0; d < rank; d++) {
        message_integer(&tensor, TENSOR_DIMENSIONS, dimensions[d]);
        count *= dimensions[d];
    }
    message_integer(&tensor, TENSOR_TYPE, type);
    message_text(&tensor, TENSOR_NAME, name);
    message_bytes(&tensor, TENSOR_BYTES, numbers, count * sizeof(double));
    message_nest(&builder->graph, GRAPH_INITIALIZER, tensor);
    return name;
}

/* With a rank of 1 rather than 0: ONNX Runtime folds a true scalar into a product beside it, but in f32. */
static Name add_number(Builder *builder, double value) {
    return add_tensor(builder, DOUBLE, &value, 1, (const size_t[]){1});
}

static Name add_integer(Builder *builder, size_t value) {
    return add_tensor(builder, INT64, &(int64_t){(int64_t)value}, 1, (const size_t[]){1});
}

/* A single row becomes a vector, unless a product needs a matrix. */
static Name add_table(Builder *builder, size_t index, bool is_matrix) {
    const TapeTable *table = &builder->tape->tables[index];
    if (builder->tables[index])
        return builder->tables[index];
    double *numbers = PDEC_NEW(double, (table->rows * table->columns));
    for (size_t i = 0; i < table->rows * table->columns; i++)
        numbers[i] = table->first[i / table->columns * table->stride + i % table->columns];
    const size_t dimensions[] = {table->rows, table->columns};
    builder->tables[index] = add_tensor(builder, DOUBLE, numbers, is_matrix ? 2 : 1, dimensions + !is_matrix);
    free(numbers);
    return builder->tables[index];
}

typedef struct {
    const char *type;
    const Name *inputs;
    size_t input_count;
    const char *attribute; /* an integer one; may be nullptr */
    size_t value;
    Name output; /* nullptr for a new name */
} Call;

static Name add_call(Builder *builder, Call call) {
    const Name output = call.output ? call.output : new_name(builder);
    Message node = {};
    for (size_t i = 0; i < call.input_count; i++)
        message_text(&node, CALL_INPUT, call.inputs[i]);
    message_text(&node, CALL_OUTPUT, output);
    message_text(&node, CALL_TYPE, call.type);
    if (call.attribute) {
        Message attribute = {};
        message_text(&attribute, ATTRIBUTE_NAME, call.attribute);
        message_integer(&attribute, ATTRIBUTE_INTEGER, call.value);
        message_integer(&attribute, ATTRIBUTE_TYPE, ATTRIBUTE_IS_INTEGER);
        message_nest(&node, CALL_ATTRIBUTE, attribute);
    }
    message_nest(&builder->graph, GRAPH_NODE, node);
    return output;
}

static Name add_binary(Builder *builder, const char *type, Name a, Name b) {
    return add_call(builder, (Call){type, (const Name[]){a, b}, .input_count = 2});
}

static Name add_cast(Builder *builder, Name value, unsigned type) {
    return add_call(builder, (Call){"Cast", &value, 1, "to", .value = type});
}

static Name add_coordinate(Builder *builder, size_t index) {
    return add_call(builder,
                    (Call){"Gather", (const Name[]){"points", add_integer(builder, index)}, 2, "axis", .value = 1});
}

/* The steps side by side, each with a row for every point. */
static Name add_columns(Builder *builder, const size_t *steps, size_t count, Name output) {
    Name *columns = PDEC_MAKE(builder->tape->arena, Name, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = add_binary(builder, "Expand", builder->steps[steps[i]], builder->column_shape);
    return add_call(builder, (Call){"Concat", columns, count, "axis", 1, output});
}

static Name add_affine(Builder *builder, const Step *step) {
    const Name bias = step->bias == PDEC_NONE ? nullptr : add_table(builder, step->bias, false);
    if (step->operand_count == 0)
        return bias
                   ? bias
                   : add_tensor(builder, DOUBLE, PDEC_MAKE(builder->tape->arena, double, step->width), 1, &step->width);
    const Name input = add_columns(builder, step->operands, step->operand_count, nullptr);
    const Name product = add_binary(builder, "MatMul", input, add_table(builder, step->index, true));
    return bias ? add_binary(builder, "Add", product, bias) : product;
}

static Name add_operator(Builder *builder, const Step *step) {
    Name inputs[3] = {nullptr};
    for (size_t i = 0; i < step->operand_count; i++)
        inputs[i] = builder->steps[step->operands[i]];
    if (step->op == OP_NOT)
        return add_binary(builder, "Sub", add_number(builder, 1), inputs[0]);
    if (step->op == OP_IF) {
        inputs[0] = add_cast(builder, inputs[0], BOOLEAN);
        return add_call(builder, (Call){"Where", inputs, .input_count = 3});
    }
    const Name result = add_call(builder, (Call){call_types[step->op], inputs, .input_count = step->operand_count});
    return step->op >= OP_LESS && step->op <= OP_EQUAL ? add_cast(builder, result, DOUBLE) : result;
}

static Name add_step(Builder *builder, const Step *step) {
    switch (step->kind) {
    case STEP_NUMBER:
        return add_number(builder, step->number);
    case STEP_COORDINATE:
        return add_coordinate(builder, step->index);
    case STEP_AFFINE:
        return add_affine(builder, step);
    case STEP_RANK: {
        const Name value = add_columns(builder, step->operands, 1, nullptr);
        const Name passed = add_binary(builder, "LessOrEqual", add_table(builder, step->index, false), value);
        const Name ones = add_cast(builder, passed, DOUBLE);
        return add_binary(builder, "ReduceSum", ones, add_integer(builder, 1));
    }
    case STEP_LOOKUP: {
        const Name position = add_cast(builder, builder->steps[step->operands[0]], INT64);
        return add_binary(builder, "Gather", add_table(builder, step->index, false), position);
    }
    case STEP_OPERATOR:
        break;
    }
    return add_operator(builder, step);
}

static void declare(Message *graph, unsigned field, Name name, size_t columns) {
    Message rows = {}, across = {}, shape = {}, tensor = {}, type = {}, value = {};
    message_text(&rows, DIMENSION_NAME, "count");
    message_integer(&across, DIMENSION_SIZE, columns);
    message_nest(&shape, SHAPE_DIMENSION, rows);
    message_nest(&shape, SHAPE_DIMENSION, across);
    message_integer(&tensor, TYPE_ELEMENT, DOUBLE);
    message_nest(&tensor, TYPE_SHAPE, shape);
    message_nest(&type, TYPE_TENSOR, tensor);
    message_text(&value, VALUE_NAME, name);
    message_nest(&value, VALUE_TYPE, type);
    message_nest(graph, field, value);
}

static Message graph_of(const Tape *tape) {
    const PdecOutputs *outputs = tape->solution->outputs;
    Builder builder = {tape, .steps = PDEC_MAKE(tape->arena, Name, tape->step_count),
                       .tables = PDEC_MAKE(tape->arena, Name, tape->table_count)};
    message_text(&builder.graph, GRAPH_NAME, "solution");
    declare(&builder.graph, GRAPH_INPUT, "points", outputs->instance->program->coordinate_count);
    declare(&builder.graph, GRAPH_OUTPUT, "values", outputs->column_count);
    const Name column = add_coordinate(&builder, 0);
    builder.column_shape = add_call(&builder, (Call){"Shape", &column, .input_count = 1});
    for (size_t s = 0; s < tape->step_count; s++)
        if (tape->steps[s].last_use)
            builder.steps[s] = add_step(&builder, &tape->steps[s]);
    add_columns(&builder, tape->results, outputs->column_count, "values");
    return builder.graph;
}

/* Takes over the names. */
static void add_names(Message *model, const char *key, json_t *names) {
    char *text = json_dumps(names, 0);
    Message entry = {};
    message_text(&entry, ENTRY_KEY, key);
    message_text(&entry, ENTRY_VALUE, text);
    message_nest(model, MODEL_METADATA, entry);
    free(text);
    json_decref(names);
}

static void write_model(FILE *stream, const void *context) {
    const Tape *tape = context;
    const PdecOutputs *outputs = tape->solution->outputs;
    const PdecProgram *program = outputs->instance->program;
    Message model = {}, opset = {};
    message_integer(&model, MODEL_IR_VERSION, IR_VERSION);
    message_text(&model, MODEL_PRODUCER, "pdec");
    message_text(&model, MODEL_PRODUCER_VERSION, PDEC_VERSION);
    message_nest(&model, MODEL_GRAPH, graph_of(tape));
    message_integer(&opset, OPSET_VERSION, OPSET);
    message_nest(&model, MODEL_OPSET, opset);
    json_t *coordinates = json_array(), *columns = json_array();
    for (size_t a = 0; a < program->coordinate_count; a++)
        json_array_append_new(coordinates, json_string(program->coordinates[a].name));
    for (size_t c = 0; c < outputs->column_count; c++)
        json_array_append_new(columns, json_string(outputs->names[c]));
    add_names(&model, "points", coordinates);
    add_names(&model, "values", columns);
    fwrite(model.bytes, 1, model.size, stream);
    free(model.bytes);
}

bool export_onnx(const Solution *solution, const char *path, PdecDiagnostics *diagnostics) {
    if (solution->instance->program->coordinate_count == 0) {
        pdec_report(diagnostics, (PdecMessage){.help = "`pdec eval` gives its values"},
                    "an ONNX model needs an input, and the problem has no coordinates");
        return false;
    }
    Tape *tape = tape_create(solution, restate_for_onnx, diagnostics);
    if (!tape)
        return false;
    const bool is_written = save_file(path, write_model, tape, diagnostics);
    tape_destroy(tape);
    return is_written;
}
