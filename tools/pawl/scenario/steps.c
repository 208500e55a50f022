#include "steps.h"

#include "step_reader.h"

const value_type steps_type = {"steps", .items = TYPE(.schema = "{'$ref': '#/definitions/step'}")};

static const value_type range_type = {
    .keys = KEYS({"min", &duration_type, .is_required = true},
                 {"max", &duration_type, .is_required = true}),
};

/* Its duration is the longest, for whoever adds up how long a scenario may take. */
static pawl_step read_range(document *doc, node *value)
{
    const fields range = fields_read(doc, value, range_type.keys);
    const uint64_t least_us = document_delay(doc, fields_get(&range, "min"));
    const uint64_t most_us = document_delay(doc, fields_get(&range, "max"));
    if (most_us < least_us) {
        document_fail(doc, value, "this range's `max` is less than its `min`");
    }
    return (pawl_step){.duration_us = most_us, .least_us = least_us, .most_us = most_us};
}

static void parse_delay(step_reader *reader, const fields *given)
{
    step_emit(reader, PAWL_STEP_DELAY,
              node_is_mapping(given->value)
                  ? read_range(reader->doc, given->value)
                  : (pawl_step){.duration_us = document_delay(reader->doc, given->value)});
}

static void read_list(step_reader *reader, node *list);

static void parse_repeat(step_reader *reader, const fields *given)
{
    if (reader->depth == SCRIPT_DEPTH_MAX) {
        document_fail(reader->doc, given->value,
                      "repeats are nested more than the limit of %d deep", SCRIPT_DEPTH_MAX);
    }
    const uint64_t times = value_number(reader->doc, fields_get(given, "times"), &times_type);
    step_begin_repeat(reader, times);
    read_list(reader, fields_get(given, "steps"));
    step_end_repeat(reader, times);
}

static const step_descriptor time_steps[] = {
    {
        .name = "delay",
        .summary = "Lets time pass: so long, or any time from `min` to `max`.",
        .takes.any_of = ANY_OF(&duration_type, &range_type),
        .parse = parse_delay,
    },
    {0},
};

static const step_descriptor flow_steps[] = {
    {
        .name = "repeat",
        .summary = "Plays the steps so many times.",
        .takes.keys = KEYS({"times", &times_type, .is_required = true},
                           {"steps", &steps_type, .is_required = true}),
        .parse = parse_repeat,
    },
    {0},
};

static const step_descriptor *const tables[] = {
    time_steps,   input_steps, pin_steps,   task_steps,
    serial_steps, part_steps,  reset_steps, flow_steps,
};

const step_descriptor *steps_at(size_t index)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const step_descriptor *step = tables[i]; step->name; step++) {
            if (index-- == 0) {
                return step;
            }
        }
    }
    return NULL;
}

const step_wording *steps_wording_of(pawl_message_kind kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const step_descriptor *step = tables[i]; step->name; step++) {
            if (step->mismatch.describe && step->mismatch.kind == kind) {
                return &step->mismatch;
            }
        }
    }
    return NULL;
}

/* A step that can fail must say how that reads. This shows on its first use, failing or not. */
static void assert_worded(const GArray *script, unsigned first)
{
    for (unsigned i = first; i < script->len; i++) {
        const script_entry *entry = &g_array_index(script, script_entry, i);
        g_assert(entry->type != SCRIPT_STEP || entry->kind == PAWL_STEP_DELAY ||
                 entry->kind == PAWL_STEP_SET_PIN || entry->kind == PAWL_STEP_RESET ||
                 entry->kind == PAWL_STEP_SET_CONTROL || entry->kind == PAWL_STEP_FAULT ||
                 entry->kind == PAWL_STEP_READ_PIN || entry->kind == PAWL_STEP_CUTS ||
                 steps_wording_of(entry->kind));
    }
}

static void parse(step_reader *reader, const step_descriptor *step, node *value)
{
    const fields given = step->takes.keys ? fields_read(reader->doc, value, step->takes.keys)
                                          : (fields){.doc = reader->doc, .value = value};
    step->parse(reader, &given);
}

static void read_step(step_reader *reader, node *step)
{
    const char *const *names = reader->names;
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
        parse(reader, steps_at((size_t)document_match(action, names)),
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
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; steps_at(i); i++) {
        g_ptr_array_add(names, (char *)steps_at(i)->name);
    }
    g_ptr_array_add(names, NULL);

    step_reader reader = {
        .test = test, .doc = doc, .names = (const char **)names->pdata, .rounds = 1};
    g_autofree char *bytes = NULL;
    g_autofree gunichar *file = NULL;
    if (list && doc->path && g_file_test(doc->path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(doc->path, &bytes, NULL, NULL) && strchr(bytes, '#')) {
        /* libyaml counts characters, from behind a byte order mark. */
        const char *start = bytes + (g_str_has_prefix(bytes, "\uFEFF") ? strlen("\uFEFF") : 0);
        file = g_utf8_to_ucs4(start, -1, NULL, &reader.file_length, NULL);
        reader.file = file;
    }
    const unsigned first = test->script->len;
    read_list(&reader, list);
    assert_worded(test->script, first);
}
