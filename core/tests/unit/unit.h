/* Each unit test is a program made of main.c and one file that defines unit_add_tests. */
#pragma once

#include <check.h>
#include <stdint.h>

void unit_add_tests(TCase *tests);

/* Runs a test once for each of many seeds. A failure gives the seed as Check's iteration. */
#define unit_add_property(tests, test) tcase_add_loop_test(tests, test, 0, 50)

/* Runs a test once for each row of a table. */
#define unit_add_table(tests, test, table)                                                         \
    tcase_add_loop_test(tests, test, 0, sizeof(table) / sizeof *(table))

void unit_seed(int seed);
unsigned unit_below(unsigned limit);

/* Any number, with small and large ones equally likely. */
uint64_t unit_any_magnitude(void);
