/* pawl list */
#include "base/text.h"
#include "commands.h"
#include "options.h"
#include "report/reports.h"
#include "scenario/collect.h"

static void print_json(const GPtrArray *tests, const options *common)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < tests->len; i++) {
        const scenario *test = tests->pdata[i];
        const char *target_name = collect_target_of(test, common, false);
        const bool explores = test->asks_to_explore && target_name &&
                              settings_has_target(&test->explore, target_name);
        json_array_append_new(
            list,
            json_pack("{s:o, s:o, s:b, s:b, s:o*, s:s*}", "name", report_json_text(test->name, -1),
                      "file", report_json_text(test->path, -1), "explores", explores, "has_limits",
                      test->limits->len > 0, "message",
                      report_json_text(test->error ? test->error->message : NULL, -1), "target",
                      target_name));
    }
    report_json_write(json_pack("{s:o}", "tests", list), stdout);
}

int command_list(char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_auto(options) common = {0};
    if (!options_parse(&common, arguments,
                       "Reads tests and prints their names. It builds and runs nothing.",
                       (const GOptionEntry[]){{0}}, WORDS("target", "release", "json"), &error)) {
        return command_refuse(error, common.json);
    }
    g_autoptr(GPtrArray) tests = collect_tests(&common);
    int status = EXIT_PASSED;
    for (unsigned i = 0; i < tests->len; i++) {
        const scenario *test = tests->pdata[i];
        if (test->error) {
            status = command_refuse(test->error, false);
        } else if (!common.json) {
            g_autofree char *line = g_strconcat(test->path, ": ", test->name, NULL);
            g_autofree char *printable = text_one_line(line);
            puts(printable);
        }
    }
    if (common.json) {
        print_json(tests, &common);
    }
    return command_end(status);
}
