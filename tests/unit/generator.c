#include "generator.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    uint64_t seed, draws;
    size_t top_order;
} Writer;

static size_t below(Writer *writer, size_t count) {
    return (pdec_key(writer->seed, writer->draws++) >> 8) % count;
}

#define ONE_OF(writer, ...)                                                                                            \
    ((const char *const[]){__VA_ARGS__}[below(writer, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))])

static void write_shape(Writer *writer, bool has_plain_y) {
    if (below(writer, 5) == 0)
        return;
    fputs(" = mlp(layers = [", writer->stream);
    for (size_t l = 0, depth = 1 + below(writer, 3); l < depth; l++)
        fprintf(writer->stream, "%s%zu", l ? ", " : "", 1 + below(writer, l == 1 && depth == 2 ? 19 : 5));
    fprintf(writer->stream, "], activation = %s",
            ONE_OF(writer, "tanh", "sin", "swish", "softplus", "sigmoid", "gelu", "bump"));
    fputs(ONE_OF(writer, "", "", "", "", ", fourier = 2", ", gates = [x]", ", gates = [x*x, c*x]",
                 ", fourier = 1, gates = [x]"),
          writer->stream);
    if (has_plain_y && below(writer, 5) == 0)
        fputs(", inputs = [x, y, sin(c*x*y)]", writer->stream);
    fputc(')', writer->stream);
}

static void write_derivative(Writer *writer) {
    const size_t order = below(writer, writer->top_order + 1);
    fprintf(writer->stream, "%s%s", ONE_OF(writer, "u", "u", "v"), order ? "_" : "");
    for (size_t i = 0; i < order; i++)
        fputs(ONE_OF(writer, "x", "y"), writer->stream);
}

static void write_call(Writer *writer) {
    const size_t kind = below(writer, 10);
    if (kind < 8)
        write_derivative(writer);
    if (kind == 7)
        fputs(ONE_OF(writer, "(x/2, y)", "(0.25, y)", "(x*a, y)", "(tanh(w)/2, y)", "(x*x/2, 1 + x/4)"),
              writer->stream);
    if (kind > 7)
        fputs(ONE_OF(writer, "w", "w_x", "laplacian(u)", "div(exp(x*y)*grad(v))", "diff(w(x/2)*u, x)",
                     "integral(exp(s - x)*w(s), s, -1, x, nodes = 3)", "if(x > 0, w(sqrt(x)), 1)"),
              writer->stream);
}

static void write_residual(Writer *writer) {
    for (size_t i = 0, count = 1 + below(writer, 4); i < count; i++) {
        fputs(i ? ONE_OF(writer, " + ", " - ") : "", writer->stream);
        fputs(ONE_OF(writer, "(", "(", "2*(", "c*(", "cos(3*x*y)*(", "a*(", "u*(", "sin(", "tanh(b[2]*",
                     "if(x > 0, log(x), 0)*(", "sqrt(1 + v^2)*(", "erf(x)*atan2(y, 2)*("),
              writer->stream);
        write_call(writer);
        fputc(')', writer->stream);
    }
    fputs(" + w/8", writer->stream); /* so that nothing cancels to a term without a network */
}

char *generate_program(uint64_t seed) {
    char *text = nullptr;
    size_t size = 0;
    Writer writer = {open_memstream(&text, &size), seed, 0, 0};
    writer.top_order = 1 + below(&writer, 4);
    const bool is_periodic = below(&writer, 3) == 0;
    fprintf(writer.stream,
            "const c = 0.7\nspace x in [-1, 2], y in [0.5, 3]%s\nunknown a = 0.4, b = [0.2, 0.3]\n"
            "let bump(s) = s*exp(-c*s^2)\nnetwork [u, v](x, y)",
            is_periodic ? " periodic" : "");
    write_shape(&writer, !is_periodic);
    fputs("\nnetwork w(x)", writer.stream);
    write_shape(&writer, false);
    fputs("\nequation [", writer.stream);
    for (size_t c = 0, count = 1 + below(&writer, 3); c < count; c++) {
        fputs(c ? ", " : "", writer.stream);
        write_residual(&writer);
    }
    fputs("] = 0\nequation u = v\n", writer.stream);
    fclose(writer.stream);
    return text;
}
