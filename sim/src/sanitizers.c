/* Turns a sanitizer's report into a verdict, with a backtrace. Only `pawl run --sanitize` links
   this file, by asking for pawl_sim_sanitizer_options. */
#include "sim.h"

#include <stdio.h>

/* The gap in ASan's shadow memory covers the Cortex-M's system registers. Its fake stacks would
   hide locals from the fingerprints. */
const char pawl_sim_sanitizer_options[] = "protect_shadow_gap=0:detect_stack_use_after_return=0";

static _Noreturn void conclude(const char *sanitizer, const char *finding)
{
    static char message[256];
    snprintf(message, sizeof message, "%s: %s", sanitizer, finding);
    pawl_fail(PAWL_FAULT_CRASH, message, NULL, NULL);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers name these. */
const char *__asan_get_report_description(void);
void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address);

/* It is called before there is any shadow memory. */
__attribute__((no_sanitize("address", "undefined"))) const char *__asan_default_options(void)
{
    return pawl_sim_sanitizer_options;
}

/* By now ASan has printed its whole report, which says where the memory came from. */
void __sanitizer_report_error_summary(const char *summary __attribute__((unused)))
{
    conclude("AddressSanitizer", __asan_get_report_description());
}

void __ubsan_on_report(void)
{
    const char *kind, *message, *file;
    unsigned line, column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    conclude("undefined behaviour", message);
}
/* NOLINTEND(bugprone-reserved-identifier) */
