#include "suite.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

int suite_run(int argc, char **argv, const Test *tests, size_t count) {
    if (CU_initialize_registry() != CUE_SUCCESS)
        return 1;
    CU_pSuite suite = CU_add_suite(argv[0], nullptr, nullptr);
    for (size_t i = 0; i < count; i++)
        if (argc < 2 || strstr(tests[i].name, argv[1]))
            CU_add_test(suite, tests[i].name, tests[i].run);
    CU_basic_run_tests();
    const int failed = CU_get_number_of_failures() > 0 || CU_get_number_of_asserts() == 0;
    CU_cleanup_registry();
    return failed;
}

void assert_near(double actual, double expected, double tolerance, const char *text, const char *file, unsigned line) {
    const int holds = fabs(actual - expected) <= tolerance;
    char message[256] = "";
    if (!holds)
        snprintf(message, sizeof message, "%s is %.17g, not %.17g within %.3g", text, actual, expected, tolerance);
    CU_assertImplementation(holds, line, message, file, "", CU_FALSE);
}
