#include "unit.h"

#include <stdlib.h>

void unit_seed(int seed)
{
    srand48(seed);
}

unsigned unit_below(unsigned limit)
{
    return (unsigned)(drand48() * limit);
}

uint64_t unit_any_magnitude(void)
{
    const uint64_t high = (uint32_t)mrand48();
    const uint64_t bits = high << 32 | (uint32_t)mrand48();
    return bits >> unit_below(64);
}

int main(void)
{
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, 0); /* Meson has the one timeout. */
    unit_add_tests(tests);

    Suite *suite = suite_create("unit");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
