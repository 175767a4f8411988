/* What programs mean. Values are compared, by the plain interpreter, with forms worked out by hand. */
#include "base/memory.h"
#include "model/check.h"
#include "model/describe.h"
#include "suite.h"
#include "symbolic/walk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PLANE "space x in [0, 1], y in [0, 2] time t in [0, 3] network [u, v](x, y, t) let U = [u, v] "

static Problem *check_with(const char *text, const char *setting) {
    const CheckRequest request = {{"test.pde", text}, &setting, setting != nullptr, .is_partial = true};
    Problem *problem = problem_check(&request, &(PdecDiagnostics){.stream = stderr});
    CU_ASSERT_PTR_NOT_NULL_FATAL(problem);
    return problem;
}

/* Output k is the exponential of the sum over j of (k + j + 2)/4 times argument j. */
static double leaf_value(const void *context, const NodeInfo *leaf, const double *arguments) {
    const Problem *problem = context;
    if (leaf->op == OP_CONSTANT)
        return problem_value(problem, problem->scalars[leaf->index]);
    if (leaf->op != OP_CALL)
        return 0.3 + 0.2 * (double)leaf->index;
    double value = 1;
    for (size_t j = 0; j < leaf->arity; j++)
        value *= exp((double)(leaf->index + j + 2) / 4 * arguments[j]);
    for (size_t i = 0; i < leaf->partial.order; i++)
        value *= (double)(leaf->index + leaf->partial.axes[i] + 2) / 4;
    return value;
}

static double component_value(const Problem *problem, size_t kernel, size_t component) {
    return node_evaluate(problem->graph, problem->kernels[kernel].components.nodes[component], leaf_value, problem);
}

static void assert_same(const char *declarations, const char *left, const char *right) {
    char *text = pdec_format("%s reference %s = %s", declarations, left, right);
    Problem *problem = check_with(text, nullptr);
    const PdecTerm *term = &problem->program.terms[0];
    for (size_t c = 0; c < term->component_count; c++) {
        const double expected = component_value(problem, term->kernel, term->component_count + c);
        assert_near(component_value(problem, term->kernel, c), expected, 1e-12 * (1 + fabs(expected)), left, __FILE__,
                    __LINE__);
    }
    problem_destroy(problem);
    free(text);
}

static void vector_calculus_follows_its_conventions(void) {
    assert_same(PLANE, "grad(U)", "[[u_x, u_y], [v_x, v_y]]");
    assert_same(PLANE, "dot(grad(U), U)", "[u*u_x + v*u_y, u*v_x + v*v_y]");
    assert_same(PLANE, "div([[u, v], [x*u, 0]])", "[u_x + v_y, u + x*u_x]");
    assert_same(PLANE, "laplacian(U)", "[u_xx + u_yy, v_xx + v_yy]");
    assert_same(PLANE, "[curl(U), curl(u)[1], curl(u)[2]]", "[v_x - u_y, u_y, -u_x]");
    assert_same(PLANE, "[diff(u, x, 3), diff(u, x, t), diff(u, y, 2, t)]", "[u/8, u/2, 9*u/16]");
    assert_same("space x in [0, 1], y in [0, 1], z in [0, 1]", "curl([y*z^2, x^3, y])", "[1, 2*y*z, 3*x^2 - z^2]");
}

static void algebra_follows_its_conventions(void) {
    const char *matrix = "const A = [[1, 2, 3], [4, 5, 6]], B = [[2, 0, 1], [1, 3, 2], [1, 1, 4]]";
    assert_same(matrix, "dot(A, B)", "[[7, 9, 17], [19, 21, 38]]");
    assert_same(matrix, "dot([1, 2], A)", "dot(transpose(A), [1, 2])");
    assert_same(matrix, "[det(B), trace(B), inner(A, A), A[2][1], A[1, 3]]", "[18, 9, 91, 4, 3]");
    assert_same(matrix, "cross(A[1], A[2]) + zeros(3)", "dot(identity(3), [-3, 6, -3])");
    assert_same("", "[norm([3, 4]), cross([1, 2], [3, 4]), max(1, 5, 2), mod(-1, 3), 1/2]", "[5, -2, 5, 2, 0.5]");
}

static void calls_substitute_into_the_whole_body(void) {
    assert_same(PLANE "let w(x, t) = t*u + x", "w(0.5, 2)", "2*u(0.5, y, 2) + 0.5");
    assert_same(PLANE "let w(x) = x^2*u", "w_x(0.5)", "u(0.5, y, t) + u_x(0.5, y, t)/4");
    assert_same(PLANE, "diff(u(x^2, y, t), x)", "2*x*u_x(x^2, y, t)");
    assert_same(PLANE "let swap(x, y) = x + 2*y", "swap(y, x)", "y + 2*x");
}

static void arguments_keep_their_own_meaning(void) {
    assert_same(PLANE "let G(x, s) = x*(1 - s)", "G(y, x)", "y*(1 - x)");
    assert_same(PLANE "let L(w) = w_x + laplacian(w)", "L(u*x)", "diff(u*x, x) + laplacian(u*x)");
    assert_same(PLANE "let W(s) = s^3 let force(s) = diff(W(s), s)", "force(u_x)", "3*u_x^2");
    assert_same("const a = 2 let f(s) = a*s let g(a) = f(a + 1)", "g(5)", "12");
    assert_same("let sin(s) = 2*s const S_s = 3", "sin(S_s)", "6");
}

static void sums_and_integrals_are_written_out(void) {
    assert_same("const c = [1, 2, 4]", "sum(c[n]*if(n > 1, c[n - 1], 1), n, 1, 3)", "11");
    assert_same(PLANE, "integral(u(x, y, s), s, 0, t)", "u - u(x, y, 0)");
    assert_same(PLANE, "integral(u, x, 0, x)", "2*(u - u(0, y, t))");
    assert_same(PLANE, "integral(integral(r*s, r, 0, s, nodes = 2), s, 0, t, nodes = 2)", "t^4/8");
    assert_same(PLANE, "diff(integral(s*t, s, 0, t^2), t)", "5*t^4/2");
    assert_same("", "integral(cos(40*s), s, 0, 3, nodes = 512)", "sin(120)/40");
}

static void a_refined_kernel_doubles_the_nodes_also_within_a_let(void) {
    Problem *problem = check_with("let I = integral(s^2, s, 0, 1, nodes = 1) output I, 1", nullptr);
    const PdecOutput *outputs = problem->program.outputs;
    ASSERT_NEAR(component_value(problem, outputs[0].kernel, 0), 0.25, 1e-15);
    ASSERT_NEAR(component_value(problem, outputs[0].refined, 0), 1.0 / 3, 1e-15);
    CU_ASSERT_EQUAL(outputs[1].refined, PDEC_NONE);
    problem_destroy(problem);
}

static void inequalities_hold_at_or_below_zero(void) {
    Problem *problem = check_with("space x in [0, 1] network u(x) constraint 2 >= u >= x", nullptr);
    const PdecTerm *term = &problem->program.terms[0];
    CU_ASSERT_FATAL(term->component_count == 2 && term->is_inequality[0] && term->is_inequality[1]);
    ASSERT_NEAR(component_value(problem, term->kernel, 0), exp(0.15) - 2, 1e-15);
    ASSERT_NEAR(component_value(problem, term->kernel, 1), 0.3 - exp(0.15), 1e-15);
    problem_destroy(problem);
}

/* `spans` has a digit for each coordinate. */
static void assert_place(const char *terms, const char *expected, const char *spans) {
    char *text = pdec_format("%s %s", PLANE, terms);
    Problem *problem = check_with(text, nullptr);
    const size_t place = problem->program.terms[problem->program.term_count - 1].place;
    if (strcmp(describe_place(problem, place), expected) != 0)
        fprintf(stderr, "%s\nlies on %s\n", terms, describe_place(problem, place));
    CU_ASSERT_STRING_EQUAL(describe_place(problem, place), expected);
    for (size_t c = 0; spans[c]; c++)
        CU_ASSERT_EQUAL(problem->program.places[place].uses[c], spans[c] == '1');
    problem_destroy(problem);
    free(text);
}

static void pinned_calls_place_their_term(void) {
    assert_place("boundary u(0, y, t) = x", "the boundary where x = 0", "111");
    assert_place("boundary u(1, y, t) = u(0, y, t)", "the boundary where x = 1", "111");
    assert_place("let a = u(0.5, y, t) boundary u(1, y, t) - u(0.5, y, t) = 0", "the boundary where x = 1", "111");
    assert_place("equation u = u(0, y, t)", "the domain", "111");
    assert_place("initial u(x, y, 0) = t", "the domain at the first time", "111");
    assert_place("boundary u(0, y, t) = u(1, y, t) boundary u = 0 otherwise", "the boundary where not (x = 0 or x = 1)",
                 "111");
}

static void the_nodes_of_an_integral_pin_nothing(void) {
    assert_place("equation integral(x*s*u(s, y, t), s, 0, 1) = x", "the domain", "111");
    assert_place("constraint u(0, 0, 1) = integral(u over domain)", "the domain where x = 0 and y = 0", "111");
    assert_place("constraint integral(u, x, 0, 1) = 1", "the domain", "011");
}

static void a_place_spans_what_its_term_and_the_domain_read(void) {
    assert_place("network g(t) equation g_t = 1", "the domain", "001");
    assert_place("network g(x) equation g_x = 1 domain x + y < 1", "the domain", "110");
    assert_place("constraint integral(u over domain) = 1", "the domain", "001");
    assert_place("network g(t) minimize g^2", "the domain", "111");
}

static void an_objective_splits_into_its_integrals(void) {
    Problem *problem =
        check_with(PLANE "minimize integral(u^2 over domain) - 3*integral(v over boundary where x = 1)", nullptr);
    const PdecProgram *program = &problem->program;
    CU_ASSERT_EQUAL_FATAL(program->term_count, 2);
    CU_ASSERT_STRING_EQUAL(describe_place(problem, program->terms[1].place), "the boundary where x = 1");
    CU_ASSERT_STRING_EQUAL(describe_node(problem, problem->kernels[program->terms[1].kernel].components.nodes[0]),
                           "-3*v");
    problem_destroy(problem);
}

static void a_point_load_leaves_the_energy_its_own_place(void) {
    Problem *problem =
        check_with("space x in [0, 1] network u(x) minimize integral(u_x^2/2 over domain) - u(1)", nullptr);
    CU_ASSERT_EQUAL_FATAL(problem->program.term_count, 2);
    CU_ASSERT_STRING_EQUAL(describe_place(problem, problem->program.terms[0].place), "the domain");
    CU_ASSERT_STRING_EQUAL(describe_place(problem, problem->program.terms[1].place), "the domain where x = 1");
    problem_destroy(problem);
}

static void columns_stand_for_coordinates_and_values(void) {
    Problem *problem =
        check_with(PLANE "data u(\"East\", y, 1) = \"Head\" from \"a.csv\" data u, v from \"a.csv\"", nullptr);
    const PdecProgram *program = &problem->program;
    const char *const *columns = program->places[program->terms[0].place].columns;
    CU_ASSERT(strcmp(columns[0], "East") == 0 && strcmp(columns[1], "y") == 0 && !columns[2]);
    CU_ASSERT_STRING_EQUAL(describe_node(problem, problem->kernels[program->terms[0].kernel].components.nodes[0]),
                           "u(x, y, 1) - \"Head\"");
    CU_ASSERT_EQUAL_FATAL(program->term_count, 3);
    CU_ASSERT_STRING_EQUAL(program->terms[2].name, "data v");
    CU_ASSERT_EQUAL(program->file_count, 1);
    problem_destroy(problem);
}

static void settings_reach_what_derives_from_them(void) {
    Problem *problem = check_with("const a = [1, 2] space x in [0, a[2]] const b = 2*a[1], n = 3, m = n + 1 "
                                  "network u(x) = mlp(layers = [m])",
                                  "a=[5, 7, pi]");
    const PdecProgram *program = &problem->program;
    CU_ASSERT_EQUAL(program->constant_total, 6);
    ASSERT_NEAR(problem_value(problem, problem_high(problem, 0)), 7, 0);
    ASSERT_NEAR(problem_value(problem, problem->scalars[program->constants[1].first]), 10, 0);
    CU_ASSERT(!program->constants[0].fixes_shape && !program->constants[1].fixes_shape);
    CU_ASSERT(program->constants[2].fixes_shape && program->constants[3].fixes_shape);
    problem_destroy(problem);
}

static void a_computed_scale_fixes_the_range_that_it_rests_on(void) {
    Problem *problem = check_with(
        "const L = 3, H = 2 space x in [0, L], y in [0, H] network u(x, y) = mlp(inputs = [x^2, y])", nullptr);
    CU_ASSERT(problem->program.constants[0].fixes_shape && !problem->program.constants[1].fixes_shape);
    problem_destroy(problem);
}

static void features_lie_within_one(void) {
    Problem *problem = check_with(
        "space x in [-0.7, 3.3] periodic, y in [0, 2] network u(x, y) = mlp(inputs = [x, y, 100*y^2])", nullptr);
    const Nodes features = problem->networks[0].features;
    const double expected[] = {0, -1, -0.5, -0.875};
    CU_ASSERT_EQUAL_FATAL(features.count, 4);
    for (size_t i = 0; i < 4; i++)
        ASSERT_NEAR(node_evaluate(problem->graph, features.nodes[i], leaf_value, problem), expected[i], 1e-14);
    problem_destroy(problem);
}

SUITE(TEST(vector_calculus_follows_its_conventions), TEST(algebra_follows_its_conventions),
      TEST(calls_substitute_into_the_whole_body), TEST(arguments_keep_their_own_meaning),
      TEST(sums_and_integrals_are_written_out), TEST(a_refined_kernel_doubles_the_nodes_also_within_a_let),
      TEST(inequalities_hold_at_or_below_zero), TEST(pinned_calls_place_their_term),
      TEST(the_nodes_of_an_integral_pin_nothing), TEST(a_place_spans_what_its_term_and_the_domain_read),
      TEST(an_objective_splits_into_its_integrals), TEST(a_point_load_leaves_the_energy_its_own_place),
      TEST(columns_stand_for_coordinates_and_values), TEST(settings_reach_what_derives_from_them),
      TEST(a_computed_scale_fixes_the_range_that_it_rests_on), TEST(features_lie_within_one))
