#include "suite.h"
#include "syntax/parse.h"

#include <stdlib.h>
#include <string.h>

static void assert_tree(const char *text, const char *expected) {
    PdecArena *arena = pdec_arena_create();
    const Tree *tree = syntax_parse(arena, (PdecText){"test.pde", text}, &(PdecDiagnostics){.stream = stderr});
    char *printed = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&printed, &size);
    if (tree)
        tree_print(stream, tree);
    fclose(stream);
    if (strcmp(printed, expected) != 0)
        fprintf(stderr, "%s\ngave %s", text, printed);
    CU_ASSERT_STRING_EQUAL(printed, expected);
    free(printed);
    pdec_arena_destroy(arena);
}

static void powers_bind_tightest_and_group_to_the_right(void) {
    assert_tree("output -x^2, 2^-1, a^b^c, a**b", "(output (- (^ x 2)) (^ 2 (- 1)) (^ a (^ b c)) (^ a b))\n");
    assert_tree("output a - b - c, a/b*c, -a*b", "(output (- (- a b) c) (* (/ a b) c) (* (- a) b))\n");
}

static void logic_binds_loosest(void) {
    assert_tree("domain not a < b <= c and d or e", "(domain (or (and (not (<= (< a b) c)) d) e))\n");
}

static void keywords_are_names_within_a_statement(void) {
    assert_tree("time time in [0, 1] periodic const data = time*final",
                "(time (name time) (in (list 0 1)) periodic)\n(const (name data) (value (* time final)))\n");
    assert_tree("boundary boundary: otherwise = 0 otherwise",
                "(boundary (label boundary) (= otherwise 0) otherwise)\n");
}

static void clauses_come_in_any_order(void) {
    const char *expected = "(data u v (where (> x 0)) (from \"a # b.csv\") (with (= weight 2)))\n";
    assert_tree("data u, v where x > 0 from \"a # b.csv\" with weight = 2", expected);
    assert_tree("data u, v with weight = 2 from \"a # b.csv\" where x > 0", expected);
}

static void pasted_text_means_what_it_shows(void) {
    assert_tree("\xef\xbb\xbf"
                "constraint\xc2\xa0−π ≤ λ_1 # ω\r\nboundary u ≥ .5 where x == 1.\r",
                "(constraint (<= (- pi) λ_1))\n(boundary (>= u .5) (where (= x 1.)))\n");
}

static void a_pasted_minus_may_stand_in_an_exponent(void) {
    PdecArena *arena = pdec_arena_create();
    const Expr *sum = syntax_parse_expression(arena, (PdecText){"test", "2e−3+1"}, &(PdecDiagnostics){});
    CU_ASSERT(sum && expr_operand(sum, 0)->number == 2e-3);
    CU_ASSERT(sum && strcmp(expr_source(arena, expr_operand(sum, 1)), "1") == 0);
    pdec_arena_destroy(arena);
}

static void statements_know_their_spans(void) {
    PdecArena *arena = pdec_arena_create();
    const char *text = "# a comment\nlet f = 1 + # why\n  2\nnetwork [u, v](x)";
    const Tree *tree = syntax_parse(arena, (PdecText){"test.pde", text}, &(PdecDiagnostics){});
    CU_ASSERT_FATAL(tree && tree->count == 2);
    CU_ASSERT_STRING_EQUAL(expr_source(arena, tree->statements[0].whole), "let f = 1 + 2");
    CU_ASSERT_STRING_EQUAL(tree->statements[1].bindings[0].names.items[1]->text, "v");
    pdec_arena_destroy(arena);
}

SUITE(TEST(powers_bind_tightest_and_group_to_the_right), TEST(logic_binds_loosest),
      TEST(keywords_are_names_within_a_statement), TEST(clauses_come_in_any_order),
      TEST(pasted_text_means_what_it_shows), TEST(a_pasted_minus_may_stand_in_an_exponent),
      TEST(statements_know_their_spans))
