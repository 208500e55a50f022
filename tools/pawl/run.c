/* pawl run */
#include "collect.h"
#include "commands.h"
#include "crew.h"
#include "instruments.h"
#include "text.h"

/* A container may see far more processors than it may use. */
enum { JOBS_USUAL_MAX = 8, JOBS_MAX = 256 };

static summary run_tests(const GPtrArray *tests, const target *chip, const options *common,
                         bool is_instrumented, bool shows_timeline, bool debugs, trace *recorder,
                         unsigned jobs)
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
    const judge how = {common, playing, is_instrumented || shows_timeline || debugs || recorder,
                       &shop,  &screen, display_message,
                       &screen};
    g_autoptr(crew) team = crew_new(&how, tests, jobs);
    for (unsigned i = 0; i < tests->len; i++) {
        result *outcome = crew_next(team);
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
    return *file || output_fail(path, error);
}

static bool finish_junit(const summary *all, FILE *file, const char *path,
                         const withheld *unfinished, GError **error)
{
    report_junit(all, file);
    return (command_is_written(file, path) || fail(error, "pawl run: there is no JUnit report")) &&
           output_release(unfinished, error);
}

static int exit_status(const summary *all)
{
    if (all->counts[RESULT_ERROR]) {
        return EXIT_BAD_INPUT;
    }
    for (unsigned i = 0; i < all->results->len; i++) {
        const result *outcome = all->results->pdata[i];
        if (outcome->status == RESULT_FAILED && !result_is_stopped(outcome)) {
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
    int jobs = (int)MIN(g_get_num_processors(), JOBS_USUAL_MAX);
    const GOptionEntry entries[] = {
        {"jobs", 0, 0, G_OPTION_ARG_INT, &jobs,
         "Play so many scenarios at once (default: one for each processor, up to 8)", "N"},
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
        ((jobs < 1 || jobs > JOBS_MAX) &&
         !fail(&error, "pawl run: --jobs: %d is not from 1 to %d", jobs, JOBS_MAX)) ||
        (junit_path && !open_junit(junit_path, &junit, &error))) {
        return command_refuse(error, common.json);
    }
    g_auto(withheld) unfinished_junit = output_withhold(junit_path);
    const instruments wanted = {sanitizes, coverage_folder};
    chip = instruments_load_target(&wanted, common.target, &error);
    if (!chip) {
        return command_refuse(error, common.json);
    }

    g_autoptr(GPtrArray) tests = collect_tests(common.tests, common.compiler_flags);
    instruments_vet(&wanted, tests);
    g_autoptr(trace) recorder = NULL;
    if (trace_path && tests->len > 1) {
        set_error(&error, "pawl run: a trace holds one test, and here are %u", tests->len);
    } else if (trace_path) {
        recorder = trace_open(trace_path, &error);
    }
    g_auto(withheld) unfinished_trace = output_withhold(recorder ? trace_path : NULL);
    if (error || !instruments_forget_counts(chip, tests, &error)) {
        return command_refuse(error, common.json);
    }
    const summary all = run_tests(tests, chip, &common, sanitizes || coverage_folder,
                                  shows_timeline, debugs, recorder, (unsigned)jobs);
    g_autoptr(GPtrArray) results G_GNUC_UNUSED = all.results;

    /* The JSON comes last, so that it cannot tell of a pass that the exit status then denies. */
    if (!command_finish_trace(recorder, &unfinished_trace, &error) ||
        (junit && !finish_junit(&all, junit, junit_path, &unfinished_junit, &error))) {
        return command_refuse(error, common.json);
    }
    if (common.json) {
        report_json(&all, stdout);
    }
    return command_is_written(stdout, "the output") ? exit_status(&all) : EXIT_BAD_INPUT;
}
