/* pawl drive: plays steps as they come on standard input, and answers each with a line of JSON.
   The firmware's clock stands still between them. docs/pytest.md has the format. */
#include "base/text.h"
#include "build/build_cache.h"
#include "commands.h"
#include "options.h"
#include "report/reports.h"
#include "report/timeline.h"
#include "run/metering.h"
#include "scenario/collect.h"
#include "scenario/control.h"
#include "scenario/pin_values.h"
#include "scenario/steps.h"

#include <pawl/gpio.h>
#include <pawl/task.h>

typedef struct {
    scenario *test;
    session *run;
    unsigned line;        /* Of the next step. */
    uint64_t output_sent; /* Bytes. */
    json_t *tasks;        /* Heard since the last answer. */
    bool wants_tasks;
    const pawl_control *wanted_control; /* Or null. */
    json_t *values;                     /* Of that. */
} driver;

/* Takes the object. */
static void answer(json_t *object)
{
    report_json_line(object, stdout);
}

/* In Base64, as output need not be text, and a character may straddle two answers. */
static json_t *new_output(driver *state)
{
    const serial_log *log = &state->run->serial;
    g_autoptr(GString) bytes =
        serial_log_read(log, state->output_sent, log->size - state->output_sent);
    state->output_sent = log->size;
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes->str, bytes->len);
    return json_string(encoded);
}

static json_t *json_of_task(const pawl_message *task)
{
    static const char *const states[] = {
        [PAWL_TASK_FINISHED] = "finished", [PAWL_TASK_READY] = "ready",
        [PAWL_TASK_RUNNING] = "running",   [PAWL_TASK_WAITING] = "waiting",
        [PAWL_TASK_SLEEPING] = "sleeping", [PAWL_TASK_PREEMPTED] = "preempted",
    };
    g_autofree char *name = timeline_task_name(task->text, task->task.instance);
    const bool wakes =
        task->task.state == PAWL_TASK_SLEEPING && task->task.deadline_us <= INT64_MAX;
    return json_pack("{s:o, s:s, s:i, s:o?, s:o?, s:i, s:o?, s:b, s:b, s:o?}", "name",
                     report_json_text(name, -1), "state",
                     task->task.state < G_N_ELEMENTS(states) ? states[task->task.state] : "unknown",
                     "priority", task->task.priority, "code",
                     report_json_text(task->code.bytes, (gssize)task->code.length), "file",
                     report_json_text(task->file.bytes, (gssize)task->file.length), "line",
                     (int)task->task.line, "wakes_us",
                     wakes ? json_integer((json_int_t)task->task.deadline_us) : NULL, "is_thread",
                     task->task.is_thread, "inherits", task->task.inherited, "stack_used",
                     task->task.stack_size ? json_integer(task->task.stack_used) : NULL);
}

static json_t *json_of_view(driver *state, uint64_t levels)
{
    json_t *pins = json_array();
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        json_array_append_new(pins, json_integer((json_int_t)(levels >> pin & 1)));
    }
    json_t *parts = json_object();
    for (unsigned i = 0; i < state->test->parts->len; i++) {
        const part *each = scenario_part_at(state->test, i);
        json_object_set_new(parts, each->name,
                            each->pin == PAWL_PIN_COUNT
                                ? json_object()
                                : json_pack("{s:i, s:b}", "pin", each->pin, "on",
                                            (levels >> each->pin & 1) == each->active_level));
    }
    json_t *view = json_pack("{s:o, s:o, s:o*}", "pins", pins, "parts", parts, "tasks",
                             state->wants_tasks ? json_copy(state->tasks) : NULL);
    json_array_clear(state->tasks);
    return view;
}

/* In volts, hertz, seconds or percent. */
static json_t *json_of_value(const pawl_control *control, int32_t value)
{
    static const double divisors[] = {[PAWL_UNIT_MICROVOLTS] = 1e6,
                                      [PAWL_UNIT_MILLIHERTZ] = 1e3,
                                      [PAWL_UNIT_MICROSECONDS] = 1e6,
                                      [PAWL_UNIT_PPM] = 1e4};
    const double divisor = control->unit < G_N_ELEMENTS(divisors) ? divisors[control->unit] : 0;
    return control->unit == PAWL_UNIT_FLAG ? json_boolean(value)
           : divisor                       ? json_real(value / divisor)
                                           : json_integer(value);
}

/* `{part-id, control, [at], [count]}`. Without a count, it reads one value. */
static void add_reading(driver *state, document *doc, node *request)
{
    const fields given =
        fields_read(doc, request,
                    KEYS({"part-id", .is_required = true}, {"control", .is_required = true},
                         {.name = "at"}, {.name = "count"}));
    step_reader reader = {.test = state->test, .doc = doc, .name = "get", .rounds = 1};
    const part *owner = read_part(&reader, fields_get(&given, "part-id"));
    state->wanted_control = owner ? control_read(doc, owner, fields_get(&given, "control")) : NULL;
    if (state->wanted_control) {
        node *count = fields_get(&given, "count");
        const uint64_t length = document_number(doc, count, 1, UINT32_MAX);
        step_note_control_read(&reader, owner, state->wanted_control);
        step_emit(
            &reader, PAWL_STEP_TELL_CONTROL,
            (pawl_step){.part = owner->number,
                        .level = (uint64_t)(state->wanted_control - owner->kind->controls),
                        .least_us = control_read_index(doc, owner, state->wanted_control,
                                                       fields_get(&given, "at"), count, length),
                        .most_us = length});
    }
}

static void take_values(driver *state, pawl_text values)
{
    state->values = state->values ?: json_array();
    for (size_t i = 0; state->wanted_control && i < values.length / sizeof(int32_t); i++) {
        json_array_append_new(state->values,
                              json_of_value(state->wanted_control, pawl_text_value(values, i)));
    }
}

/* Leaves the script as it was if the step is bad. */
static bool add_step(driver *state, const char *text, GError **error)
{
    GArray *script = state->test->script;
    const unsigned before = script->len;
    state->wants_tasks = g_str_equal(text, "look");
    if (state->wants_tasks || g_str_equal(text, "glance")) {
        const script_entry look = {.type = SCRIPT_STEP,
                                   .name = "look",
                                   .kind = PAWL_STEP_LOOK,
                                   .step = {.level = state->wants_tasks}};
        g_array_append_val(script, look);
    } else if (g_str_has_prefix(text, "read ")) {
        script_entry reading = {.type = SCRIPT_STEP, .name = "read", .kind = PAWL_STEP_READ_PIN};
        if (g_ascii_string_to_unsigned(text + strlen("read "), 10, 0, PAWL_PIN_COUNT - 1,
                                       &reading.step.pin, error)) {
            g_array_append_val(script, reading);
        }
    } else if (g_str_has_prefix(text, "get ")) {
        document doc;
        add_reading(state, &doc, document_open_text(&doc, text + strlen("get ")));
        *error = g_steal_pointer(&doc.error);
        document_close(&doc);
    } else {
        g_autofree char *list = g_strconcat("- ", text, NULL);
        document doc;
        steps_read(state->test, &doc, document_open_text(&doc, list));
        *error = g_steal_pointer(&doc.error);
        document_close(&doc);
    }
    if (*error) {
        g_array_set_size(script, before);
        return false;
    }
    for (unsigned i = before; i < script->len; i++) {
        g_array_index(script, script_entry, i).line = state->line;
    }
    state->line++;
    return true;
}

/* Reads until a step is good. The end of the input is the end of the scenario. */
static void take_step(driver *state)
{
    g_autofree char *text = NULL;
    size_t capacity = 0;
    while (getline(&text, &capacity, stdin) >= 0) {
        g_autoptr(GError) error = NULL;
        if (add_step(state, g_strstrip(text), &error)) {
            return;
        }
        answer(json_pack("{s:s, s:o}", "result", "refused", "message",
                         report_json_text(error->message, -1)));
    }
    state->test->is_open = false;
}

static bool play(driver *state, GError **error)
{
    session *run = state->run;
    json_auto_t *view = NULL;
    while (run->verdict.kind != PAWL_MESSAGE_VERDICT) {
        pawl_message message;
        if (!session_hear(run, &message, error)) {
            return false;
        }
        if (message.kind == PAWL_MESSAGE_LIVE_TASK) {
            json_array_append_new(state->tasks, json_of_task(&message));
        } else if (message.kind == PAWL_MESSAGE_VALUES) {
            take_values(state, message.text);
        } else if (message.kind == PAWL_MESSAGE_LEVELS) {
            json_decref(view);
            view = json_of_view(state, message.word);
        } else if (message.kind == PAWL_MESSAGE_WANT_STEPS && run->awaits_steps) {
            answer(json_pack("{s:s, s:I, s:o, s:o*, s:o*}", "result", "ready", "time_us",
                             (json_int_t)MIN(message.time_us, INT64_MAX), "output",
                             new_output(state), "view", g_steal_pointer(&view), "values",
                             g_steal_pointer(&state->values)));
            take_step(state);
            session_send_steps(run);
        }
    }
    session_end(run);
    return true;
}

/* Takes the outcome, and returns the exit status. */
static int conclude(result *outcome, json_t *output)
{
    static const int statuses[] = {[RESULT_PASSED] = EXIT_PASSED,
                                   [RESULT_FAILED] = EXIT_FAILED,
                                   [RESULT_ERROR] = EXIT_BAD_INPUT};
    const int status = statuses[outcome->status];
    json_t *verdict = report_json_test(outcome);
    json_object_set_new(verdict, "output", output);
    answer(verdict);
    result_free(outcome);
    return command_end(status);
}

static int drive(scenario *test, const target *chip, const options *common, unsigned line)
{
    if (test->error) {
        return conclude(result_of_error(test, test->error), json_string(""));
    }
    g_autoptr(GError) error = NULL;
    g_auto(build_cache) cache = build_cache_new(chip);
    const session_options playing = {.seed = common->seed, .work_limit = common->work_limit};
    const image *built = build_cache_image(&cache, &test->firmware, &error);
    g_autoptr(session) run = built ? session_start(test, built, &playing, &error) : NULL;
    json_auto_t *tasks = json_array();
    driver state = {.test = test, .run = run, .line = line, .tasks = tasks};
    if (run && play(&state, &error)) {
        return conclude(metering_judge(run, &playing), new_output(&state));
    }
    scenario_blame(test, &error);
    return conclude(result_of_error(test, error), json_string(""));
}

int command_drive(char **arguments)
{
    int line = 1;
    const GOptionEntry entries[] = {
        {"line", 0, 0, G_OPTION_ARG_INT, &line,
         "In reports, count the steps from this line of the scenario", "N"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_auto(options) common = {0};
    g_autoptr(target) chip =
        options_parse(&common, arguments,
                      "Plays a scenario, which needs no steps, and then a step from each line of\n"
                      "standard input. Answers each with a line of JSON.",
                      entries, NULL, &error) &&
                (!common.tests[1] || fail(&error, "pawl drive: name one scenario")) &&
                (line > 0 || fail(&error, "pawl drive: --line: lines count from 1"))
            ? target_load_as(common.target, common.is_release, &error)
            : NULL;
    if (!chip) {
        return command_refuse(error, false);
    }
    g_autoptr(scenario) test = scenario_read_open(common.tests[0]);
    collect_add_options(test, &common);
    return drive(test, chip, &common, (unsigned)line);
}
