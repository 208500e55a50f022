#include "steps.h"

#include "base/quantity.h"
#include "step_reader.h"

enum { ENTRIES_MAX = 2000000, DEFAULT_TIMEOUT_US = 10 * G_TIME_SPAN_SECOND };

static const double played_max = 1e10;
static const double longest_max_us = 1e4 * QUANTITY_YEAR_US;

static void append(step_reader *reader, script_entry entry)
{
    if (reader->test->script->len >= ENTRIES_MAX) {
        document_fail(reader->doc, reader->at,
                      "the steps come to more than the limit of 2 million actions; use `repeat`");
    }
    entry.line = node_line(reader->at);
    entry.name = reader->name;
    g_array_append_val(reader->test->script, entry);
}

void step_emit(step_reader *reader, pawl_message_kind kind, pawl_step step, pawl_text text)
{
    reader->played += reader->rounds;
    reader->longest_us += reader->rounds * (double)MAX(step.duration_us, step.most_us);
    if (reader->played > played_max) {
        document_fail(reader->doc, reader->at,
                      "the repeats come to more than the limit of 10 billion actions");
    } else if (reader->longest_us > longest_max_us) {
        document_fail(reader->doc, reader->at,
                      "the scenario could last longer than the limit of 10,000 years");
    }
    if (text.length) {
        text.bytes =
            g_string_chunk_insert_len(reader->test->texts, text.bytes, (gssize)text.length);
    }
    append(reader, (script_entry){.type = SCRIPT_STEP, .kind = kind, .step = step, .text = text});
}

void step_begin_repeat(step_reader *reader, uint64_t times)
{
    append(reader, (script_entry){.type = SCRIPT_REPEAT, .times = times});
    reader->rounds *= (double)times;
    reader->depth++;
}

void step_end_repeat(step_reader *reader, uint64_t times)
{
    append(reader, (script_entry){.type = SCRIPT_REPEAT_END});
    reader->rounds /= (double)times;
    reader->depth--;
}

uint64_t step_timeout(step_reader *reader, node *fields)
{
    node *timeout = document_optional(reader->doc, fields, "timeout");
    return timeout ? document_duration(reader->doc, timeout) : DEFAULT_TIMEOUT_US;
}

uint64_t step_times(step_reader *reader, node *times)
{
    return document_number(reader->doc, times, 1, (uint64_t)played_max);
}

/* Most steps take their main value alone, or in a mapping beside a timeout. */
static node *main_value(step_reader *reader, node *value, const char *key)
{
    if (!node_is_mapping(value)) {
        return value;
    }
    document_keys(reader->doc, value, WORDS(key, "timeout"));
    return document_required(reader->doc, value, key);
}

static void step_delay(step_reader *reader, node *value)
{
    step_emit(reader, PAWL_STEP_DELAY,
              (pawl_step){.duration_us = document_delay(reader->doc, value)}, (pawl_text){0});
}

/* To YAML `error #3` is `error` and a comment, and so would match any error. */
static void refuse_cut_text(step_reader *reader, node *text)
{
    if (!text || reader->doc->error || !text->is_plain) {
        return;
    }
    long next = (long)text->end;
    while (next < reader->file_length &&
           (reader->file[next] == ' ' || reader->file[next] == '\t')) {
        next++;
    }
    if (next + 1 < reader->file_length && reader->file[next] == '#' &&
        !g_unichar_isspace(reader->file[next + 1])) {
        document_fail(reader->doc, text,
                      "YAML drops this text from its ` #` on; put the text in double quotes");
    }
}

/* Text, or as in Wokwi a list of byte values. */
static GString *read_bytes(step_reader *reader, node *value)
{
    document *doc = reader->doc;
    GString *bytes = g_string_new(NULL);
    if (node_is_list(value)) {
        for (size_t i = 0; i < document_items(doc, value, "bytes"); i++) {
            const uint64_t byte = document_number(doc, node_item(value, i), 0, UINT8_MAX);
            g_string_append_c(bytes, (char)byte);
        }
        return bytes;
    }
    size_t length;
    const char *text = document_text(doc, value, &length);
    refuse_cut_text(reader, value);
    return g_string_append_len(bytes, text, (gssize)length);
}

static void step_write_serial(step_reader *reader, node *value)
{
    g_autoptr(GString) bytes = read_bytes(reader, main_value(reader, value, "text"));
    const pawl_step step = {.duration_us = step_timeout(reader, value)};
    for (size_t sent = 0; sent < bytes->len; sent += PAWL_TEXT_MAX) {
        step_emit(reader, PAWL_STEP_WRITE_SERIAL, step,
                  (pawl_text){bytes->str + sent, MIN(bytes->len - sent, PAWL_TEXT_MAX)});
    }
}

static void emit_wait(step_reader *reader, pawl_message_kind kind, node *value, const GString *text)
{
    if (text->len > PAWL_TEXT_MAX) {
        document_fail(reader->doc, value, "longer than the limit of %d bytes; split the step",
                      PAWL_TEXT_MAX);
    }
    step_emit(reader, kind, (pawl_step){.duration_us = step_timeout(reader, value)},
              (pawl_text){text->str, text->len});
}

static void step_wait_serial(step_reader *reader, node *value)
{
    g_autoptr(GString) bytes = read_bytes(reader, main_value(reader, value, "text"));
    emit_wait(reader, PAWL_STEP_WAIT_SERIAL, value, bytes);
}

static bool is_task_name(const char *name)
{
    const size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return length && (!name[length] ||
                      (name[length] == '#' && g_ascii_string_to_unsigned(name + length + 1, 10, 1,
                                                                         UINT32_MAX, NULL, NULL)));
}

static void step_expect_order(step_reader *reader, node *value)
{
    node *tasks = main_value(reader, value, "tasks");
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < document_items(reader->doc, tasks, "task names"); i++) {
        node *task = node_item(tasks, i);
        const char *name = document_text(reader->doc, task, NULL);
        if (!is_task_name(name)) {
            document_fail(reader->doc, task,
                          "`%.60s` is no task's name; write `worker`, or `worker#2` in a pool",
                          name);
        }
        g_string_append_len(names, name, (gssize)strlen(name) + 1);
    }
    emit_wait(reader, PAWL_STEP_ORDER, value, names);
}

static void read_list(step_reader *reader, node *list);

static void step_repeat(step_reader *reader, node *value)
{
    document_keys(reader->doc, value, WORDS("times", "steps"));
    if (reader->depth == SCRIPT_DEPTH_MAX) {
        document_fail(reader->doc, value, "repeats are nested more than the limit of %d deep",
                      SCRIPT_DEPTH_MAX);
    }
    const uint64_t times = step_times(reader, document_required(reader->doc, value, "times"));
    step_begin_repeat(reader, times);
    read_list(reader, document_required(reader->doc, value, "steps"));
    step_end_repeat(reader, times);
}

static const struct {
    const char *name;
    step_parser *parse;
} parsers[] = {
    {"delay", step_delay},
    {"set-pin", step_set_pin},
    {"set-control", step_set_control},
    {"press", step_press},
    {"expect-pin", step_expect_pin},
    {"wait-pin", step_wait_pin},
    {"expect-hold", step_expect_hold},
    {"expect-edges", step_expect_edges},
    {"expect-blink", step_expect_blink},
    {"expect-duty", step_expect_duty},
    {"expect-order", step_expect_order},
    {"write-serial", step_write_serial},
    {"wait-serial", step_wait_serial},
    {"repeat", step_repeat},
};

static void read_step(step_reader *reader, node *step)
{
    const char *names[G_N_ELEMENTS(parsers) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++) {
        names[i] = parsers[i].name;
    }

    document *doc = reader->doc;
    const size_t pairs = document_pairs(doc, step, "a step, such as `- delay: 10ms`");
    node *action = NULL;
    for (size_t i = 0; i < pairs && !doc->error; i++) {
        node *key = node_key(step, i);
        const int index = document_match(key, names);
        if (document_match(key, WORDS("name")) == 0) {
            continue; /* Wokwi lets a step have a label. */
        }
        if (action) {
            document_fail(doc, key,
                          "unknown key `%.60s` beside `%s`; start a new step with `- `, or indent "
                          "the key if it belongs to this one",
                          document_text(doc, key, NULL), reader->name);
        } else if (index < 0) {
            document_fail_unknown(doc, key, "step", names);
        } else {
            reader->name = names[index];
            action = key;
        }
    }
    if (!action) {
        document_fail(doc, step, "expected a step, such as `- delay: 10ms`");
    }
    if (!doc->error) {
        reader->at = action;
        parsers[document_match(action, names)].parse(reader,
                                                     document_optional(doc, step, reader->name));
    }
}

static void read_list(step_reader *reader, node *list)
{
    for (size_t i = 0; i < document_items(reader->doc, list, "steps"); i++) {
        read_step(reader, node_item(list, i));
    }
}

void steps_read(scenario *test, document *doc, node *list)
{
    step_reader reader = {.test = test, .doc = doc, .rounds = 1};
    g_autofree char *bytes = NULL;
    g_autofree gunichar *file = NULL;
    if (list && doc->path && g_file_test(doc->path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(doc->path, &bytes, NULL, NULL) && strchr(bytes, '#')) {
        /* libyaml counts characters, from behind a byte order mark. */
        const char *start = bytes + (g_str_has_prefix(bytes, "\uFEFF") ? strlen("\uFEFF") : 0);
        file = g_utf8_to_ucs4(start, -1, NULL, &reader.file_length, NULL);
        reader.file = file;
    }
    read_list(&reader, list);
}
