/* pawl run */
#include "base/text.h"
#include "commands.h"
#include "options.h"
#include "run/instruments.h"
#include "run/worker_pool.h"
#include "scenario/collect.h"

/* A container may see far more processors than it may use. */
enum { JOBS_USUAL_MAX = 8, JOBS_MAX = 256 };

typedef struct {
    options common;
    char *junit_path;
    char *trace_path;
    char *coverage_folder;
    char *image_path;
    gboolean shows_timeline;
    gboolean debugs;
    gboolean sanitizes;
    int jobs;
} request;

static void request_clear(request *asked)
{
    options_clear(&asked->common);
    g_free(asked->junit_path);
    g_free(asked->trace_path);
    g_free(asked->coverage_folder);
    g_free(asked->image_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, request_clear)

static bool read_request(request *asked, char **arguments, GError **error)
{
    asked->jobs = (int)MIN(g_get_num_processors(), JOBS_USUAL_MAX);
    const GOptionEntry entries[] = {
        {"jobs", 0, 0, G_OPTION_ARG_INT, &asked->jobs,
         "Play so many scenarios at once (default: one for each processor, up to 8)", "N"},
        {"timeline", 0, 0, G_OPTION_ARG_NONE, &asked->shows_timeline,
         "Print each event as it happens", NULL},
        {"gdb", 0, 0, G_OPTION_ARG_NONE, &asked->debugs,
         "Start the firmware under gdb, stopped in main", NULL},
        {"image", 0, 0, G_OPTION_ARG_FILENAME, &asked->image_path,
         "Play on this image, in place of the firmware that each scenario names", "FILE"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &asked->junit_path, "Write a JUnit XML report",
         "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &asked->trace_path,
         "Write the events as FILE.vcd or FILE.json", "FILE"},
        {"sanitize", 0, 0, G_OPTION_ARG_NONE, &asked->sanitizes,
         "Fail on bad memory accesses and undefined behaviour (sim only)", NULL},
        {"coverage", 0, 0, G_OPTION_ARG_FILENAME, &asked->coverage_folder,
         "Count the lines that run, for gcovr (sim only)", "FOLDER"},
        {0},
    };
    return options_parse(
               &asked->common, arguments,
               "Builds and runs tests. A TEST is a scenario, a folder of them, or source files,\n"
               "which together are one firmware; or an ELF image.",
               entries, NULL, error) &&
           ((asked->jobs >= 1 && asked->jobs <= JOBS_MAX) ||
            fail(error, "pawl run: --jobs: %d is not from 1 to %d", asked->jobs, JOBS_MAX));
}

static const char *target_name_for(const GPtrArray *tests, const build_cache *cache)
{
    for (unsigned i = 0; i < tests->len; i++) {
        if (!build_cache_moves(cache, &((const scenario *)tests->pdata[i])->firmware)) {
            return cache->chip->name;
        }
    }
    return TARGET_MACHINE;
}

static summary run_tests(const GPtrArray *tests, const target *chip, const request *asked,
                         trace *recorder)
{
    const options *common = &asked->common;
    const session_options playing = {
        .seed = common->seed,
        .work_limit = common->work_limit,
        .stream_events = recorder ? PAWL_STREAM_EVENTS | PAWL_STREAM_BUSY
                                  : asked->shows_timeline && !common->json,
        .launch = {.debugger_commands = asked->debugs ? launch_stop_in_main : NULL},
    };
    g_auto(build_cache) cache = build_cache_new(chip);
    summary all = {target_name_for(tests, &cache),
                   g_ptr_array_new_with_free_func((GDestroyNotify)result_free),
                   {0}};
    g_auto(display) screen = display_new(common->json, asked->shows_timeline, tests->len);
    screen.recorder = recorder;
    const judge how = {
        .common = common,
        .playing = playing,
        .needs_play = asked->sanitizes || asked->coverage_folder || asked->shows_timeline ||
                      asked->debugs || recorder,
        .cache = &cache,
        .screen = &screen,
        .listener = display_message,
        .context = &screen,
    };
    g_autoptr(worker_pool) pool = worker_pool_new(&how, tests, (unsigned)asked->jobs);
    for (unsigned i = 0; i < tests->len; i++) {
        result *outcome = worker_pool_next(pool);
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
    return (output_is_written(file, path) || fail(error, "pawl run: there is no JUnit report")) &&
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
    g_autoptr(GError) error = NULL;
    g_auto(request) asked = {0};
    g_autoptr(FILE) junit = NULL;
    if (!read_request(&asked, arguments, &error) ||
        (asked.junit_path && !open_junit(asked.junit_path, &junit, &error))) {
        return command_refuse(error, asked.common.json);
    }
    g_auto(withheld) unfinished_junit = output_withhold(asked.junit_path);
    const instruments wanted = {asked.sanitizes, asked.coverage_folder, asked.common.is_release};
    g_autoptr(target) chip = instruments_load_target(&wanted, asked.common.target, &error);
    if (!chip) {
        return command_refuse(error, asked.common.json);
    }

    if (asked.debugs && !chip->is_release) {
        target_build_for_debugger(chip);
    }

    g_autoptr(GPtrArray) tests = collect_tests(&asked.common);
    for (unsigned i = 0; asked.image_path && i < tests->len; i++) {
        scenario_use_image(tests->pdata[i], asked.image_path);
    }
    instruments_vet(&wanted, tests);
    asked.common.has_target |= asked.sanitizes || asked.coverage_folder;
    g_autoptr(trace) recorder = NULL;
    if (asked.trace_path && tests->len > 1) {
        set_error(&error, "pawl run: a trace holds one test, and here are %u", tests->len);
    } else if (asked.trace_path) {
        recorder = trace_open(asked.trace_path, &error);
    }
    g_auto(withheld) unfinished_trace = output_withhold(recorder ? asked.trace_path : NULL);
    if (error || !instruments_forget_counts(chip, tests, &error)) {
        return command_refuse(error, asked.common.json);
    }
    const summary all = run_tests(tests, chip, &asked, recorder);
    g_autoptr(GPtrArray) results G_GNUC_UNUSED = all.results;

    /* The JSON comes last, so that it cannot tell of a pass that the exit status then denies. */
    if (!command_finish_trace(recorder, &unfinished_trace, &error) ||
        (junit && !finish_junit(&all, junit, asked.junit_path, &unfinished_junit, &error))) {
        return command_refuse(error, asked.common.json);
    }
    if (asked.common.json) {
        report_json(&all, stdout);
    }
    return command_end(exit_status(&all));
}
