/* Runs one file's tests under CUnit. */
#ifndef PDEC_TESTS_SUITE_H
#define PDEC_TESTS_SUITE_H

#include <CUnit/Basic.h>
#include <stddef.h>

typedef struct {
    const char *name;
    void (*run)(void);
} Test;

/* clang-format off */
#define TEST(function) {#function, function}
/* clang-format on */

/* Returns the exit status. With an argument, only the tests whose names contain it run. */
int suite_run(int argc, char **argv, const Test *tests, size_t count);

#define SUITE(...)                                                                                                     \
    int main(int argc, char **argv) {                                                                                  \
        const Test tests[] = {__VA_ARGS__};                                                                            \
        return suite_run(argc, argv, tests, sizeof tests / sizeof tests[0]);                                           \
    }

/* Asserts |actual - expected| <= tolerance, which NaN fails, and prints both where it does not hold. */
#define ASSERT_NEAR(actual, expected, tolerance) assert_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
void assert_near(double actual, double expected, double tolerance, const char *text, const char *file, unsigned line);

#endif
