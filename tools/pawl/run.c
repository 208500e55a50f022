/* pawl run */
#include "collect.h"
#include "commands.h"
#include "display.h"
#include "explore/explorer.h"
#include "instruments.h"
#include "options.h"
#include "text.h"
#include "workshop.h"

#include <errno.h>

static result *run_test(const scenario *test, workshop *shop, const session_options *playing,
                        display *screen)
{
    if (test->error) {
        return result_of_error(test, test->error);
    }
    g_autoptr(GError) error = NULL;
    const image *built = workshop_image(shop, &test->firmware, &error);
    g_autoptr(session) run =
        built ? session_play(test, built, playing, display_message, screen, &error) : NULL;
    if (run) {
        return result_of_session(run);
    }
    scenario_blame(test, &error);
    return result_of_error(test, error);
}

static summary run_tests(const GPtrArray *tests, const target *chip, const options *common,
                         bool shows_timeline, bool debugs, trace *recorder)
{
    static const char *const stop_in_main[] = {"tbreak main", NULL};
    const session_options playing = {.seed = common->seed,
                                     .work_limit = common->work_limit,
                                     .stream_events = recorder
                                                          ? PAWL_STREAM_EVENTS | PAWL_STREAM_BUSY
                                                          : shows_timeline && !common->json,
                                     .launch = {.debugger_commands = debugs ? stop_in_main : NULL}};
    summary all = {chip->name, g_ptr_array_new_with_free_func((GDestroyNotify)result_free), {0}};
    g_auto(workshop) shop = workshop_new(chip);
    g_auto(display) screen = display_new(common->json, shows_timeline, tests->len);
    screen.recorder = recorder;
    for (unsigned i = 0; i < tests->len; i++) {
        const scenario *test = tests->pdata[i];
        const bool explores = test->asks_to_explore && !debugs && !shows_timeline && !recorder &&
                              g_str_equal(common->target, host_explorer.target);
        result *outcome =
            explores ? explorer_run(test, common) : run_test(test, &shop, &playing, &screen);
        display_result(&screen, outcome);
        g_ptr_array_add(all.results, outcome);
        all.counts[outcome->status]++;
    }
    display_summary(&screen, &all);
    return all;
}

/* Opened before any test runs, so that a run which dies leaves no earlier run's verdicts there. */
static bool open_junit(const char *path, FILE **file, GError **error)
{
    if (collect_is_source(path)) {
        return fail(error, "pawl run: --junit would overwrite %s; name an .xml file", path);
    }
    *file = fopen(path, "we");
    return *file || fail(error, "pawl run: cannot write %s: %s", path, g_strerror(errno));
}

static int exit_status(const summary *all)
{
    if (all->counts[RESULT_ERROR]) {
        return EXIT_BAD_INPUT;
    }
    for (unsigned i = 0; i < all->results->len; i++) {
        const result *outcome = all->results->pdata[i];
        if (outcome->status == RESULT_FAILED && !g_str_equal(outcome->kind, RESULT_KIND_STOPPED)) {
            return EXIT_FAILED;
        }
    }
    return all->counts[RESULT_FAILED] ? EXIT_STOPPED : EXIT_PASSED;
}

int command_run(char **arguments)
{
    g_autofree char *junit_path = NULL;
    g_autofree char *trace_path = NULL;
    gboolean shows_timeline = false;
    gboolean debugs = false;
    gboolean sanitizes = false;
    g_autofree char *coverage_folder = NULL;
    const GOptionEntry entries[] = {
        {"timeline", 0, 0, G_OPTION_ARG_NONE, &shows_timeline, "Print each event as it happens",
         NULL},
        {"gdb", 0, 0, G_OPTION_ARG_NONE, &debugs, "Start the firmware under gdb, stopped in main",
         NULL},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit_path, "Write a JUnit XML report", "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace_path,
         "Write the events as FILE.vcd or FILE.json", "FILE"},
        {"sanitize", 0, 0, G_OPTION_ARG_NONE, &sanitizes,
         "Fail on bad memory accesses and undefined behaviour (sim only)", NULL},
        {"coverage", 0, 0, G_OPTION_ARG_FILENAME, &coverage_folder,
         "Count the lines that run, for gcovr (sim only)", "FOLDER"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_auto(options) common = {0};
    g_autoptr(target) chip = NULL;
    g_autoptr(FILE) junit = NULL;
    if (!options_parse(
            &common, arguments,
            "Builds and runs tests. A TEST is a scenario, a folder of them, or C files,\n"
            "which together are one firmware.",
            entries, &error) ||
        (junit_path && !open_junit(junit_path, &junit, &error))) {
        return command_refuse(error, common.json);
    }
    const instruments wanted = {sanitizes, coverage_folder};
    chip = instruments_load_target(&wanted, common.target, &error);
    if (!chip) {
        return command_refuse(error, common.json);
    }

    g_autoptr(GPtrArray) tests = collect_tests(common.tests, common.compiler_flags);
    instruments_vet(&wanted, tests);
    g_autoptr(trace) recorder = NULL;
    if (trace_path && tests->len > 1) {
        g_set_error(&error, PAWL_ERROR, 0, "pawl run: a trace holds one test, and here are %u",
                    tests->len);
    } else if (trace_path) {
        recorder = trace_open(trace_path, &error);
    }
    if (error) {
        return command_refuse(error, common.json);
    }
    const summary all = run_tests(tests, chip, &common, shows_timeline, debugs, recorder);
    if (common.json) {
        report_json(&all, stdout);
    }
    if (junit) {
        report_junit(&all, junit);
    }
    const int status = exit_status(&all);
    g_ptr_array_unref(all.results);
    return command_is_written(stdout, "the output") &&
                   (!junit || command_is_written(junit, junit_path)) &&
                   (!recorder || trace_finish(recorder))
               ? status
               : EXIT_BAD_INPUT;
}
