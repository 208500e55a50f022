#include "reports.h"

static const char *const status_names[] = {"passed", "failed", "error", "skipped"};

json_t *report_json_text(const char *bytes, gssize length)
{
    g_autofree char *valid = bytes ? g_utf8_make_valid(bytes, length) : NULL;
    return json_string(valid);
}

static json_t *failure_of(const result *outcome)
{
    if (outcome->status == RESULT_PASSED || outcome->status == RESULT_SKIPPED) {
        return NULL;
    }
    return json_pack("{s:s, s:o*, s:o*, s:o, s:o*, s:o*, s:o}", "kind", outcome->kind, "file",
                     report_json_text(outcome->file, -1), "line",
                     outcome->file ? json_integer(outcome->line) : NULL, "message",
                     report_json_text(outcome->message, -1), "expected",
                     report_json_text(outcome->expected, -1), "seen",
                     report_json_text(outcome->seen, -1), "report",
                     report_json_text(outcome->report, -1));
}

static json_t *measures_in(const result *outcome)
{
    json_t *list = outcome->test->limits->len ? json_array() : NULL;
    for (unsigned i = 0; i < outcome->measures->len; i++) {
        const measure *worst = &g_array_index(outcome->measures, measure, i);
        json_array_append_new(
            list, json_pack("{s:s, s:o*, s:I}", "kind", measure_names[worst->kind], "task",
                            report_json_text(worst->task, -1), "value", (json_int_t)worst->value));
    }
    return list;
}

static json_t *caveats_of(const result *outcome)
{
    json_t *list = outcome->caveats ? json_array() : NULL;
    for (unsigned i = 0; list && i < outcome->caveats->len; i++) {
        json_array_append_new(list, report_json_text(outcome->caveats->pdata[i], -1));
    }
    return list;
}

json_t *report_json_test(const result *outcome)
{
    return json_pack(
        "{s:o, s:o, s:s, s:I, s:o, s:I, s:o*, s:s*, s:o*, s:o*, s:o*, s:s*, s:s*}", "name",
        report_json_text(outcome->test->name, -1), "file",
        report_json_text(outcome->test->path, -1), "result", status_names[outcome->status],
        "time_us", (json_int_t)MIN(outcome->time_us, INT64_MAX), "serial",
        report_json_text(outcome->serial->str, (gssize)outcome->serial->len), "serial_bytes",
        (json_int_t)outcome->serial_size, "measures", measures_in(outcome), "measured_on",
        outcome->measured_on, "search", report_json_text(outcome->search, -1), "caveats",
        caveats_of(outcome), "failure", failure_of(outcome), "target", outcome->target, "reason",
        outcome->status == RESULT_SKIPPED ? outcome->message : NULL);
}

void report_json_write(json_t *object, FILE *file)
{
    json_dumpf(object, file, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    fputc('\n', file);
    json_decref(object);
}

void report_json_line(json_t *object, FILE *file)
{
    g_autofree char *text = json_dumps(object, JSON_COMPACT); /* json_dumpf writes each token. */
    fprintf(file, "%s\n", text);
    fflush(file);
    json_decref(object);
}

void report_json(const summary *all, FILE *file)
{
    json_t *tests = json_array();
    const result_status worst = all->counts[RESULT_ERROR]    ? RESULT_ERROR
                                : all->counts[RESULT_FAILED] ? RESULT_FAILED
                                : all->counts[RESULT_PASSED] ? RESULT_PASSED
                                                             : RESULT_SKIPPED;
    for (unsigned i = 0; i < all->results->len; i++) {
        const result *outcome = all->results->pdata[i];
        json_array_append_new(tests, report_json_test(outcome));
    }
    report_json_write(
        json_pack("{s:s, s:s, s:i, s:i, s:i, s:o*, s:o}", "result", status_names[worst], "target",
                  all->target, "passed", all->counts[RESULT_PASSED], "failed",
                  all->counts[RESULT_FAILED], "errors", all->counts[RESULT_ERROR], "skipped",
                  all->counts[RESULT_SKIPPED] ? json_integer(all->counts[RESULT_SKIPPED]) : NULL,
                  "tests", tests),
        file);
}

void report_json_error(const GError *error, FILE *file)
{
    report_json_write(json_pack("{s:s, s:o}", "result", status_names[RESULT_ERROR], "message",
                                report_json_text(error->message, -1)),
                      file);
}
