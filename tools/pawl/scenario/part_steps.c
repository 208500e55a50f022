/* The steps that set and judge parts, their transfers and PWM. */
#include "base/quantity.h"
#include "control.h"
#include "pin_values.h"

enum { DEFAULT_TOLERANCE_PPM = QUANTITY_WHOLE_PPM / 100 };

#define PART_KEY                                                                                   \
    {                                                                                              \
        "part-id", &word_type, .is_required = true                                                 \
    }

/* ---- Controls ---- */

void step_emit_values(step_reader *reader, const part *owner, const pawl_control *control,
                      uint32_t first, const int32_t *values, size_t count)
{
    const uint64_t index = (uint64_t)(control - owner->kind->controls);
    for (size_t done = 0; done < count; done += PART_VALUES_MAX) {
        const size_t size = MIN(count - done, PART_VALUES_MAX) * sizeof *values;
        step_emit_text(reader, PAWL_STEP_SET_CONTROL,
                       (pawl_step){.part = owner->number, .level = index, .least_us = first + done},
                       (pawl_text){(const char *)(values + done), size});
    }
}

void step_note_control_read(step_reader *reader, const part *owner, const pawl_control *control)
{
    if (control->mirrors_pin && control->access == PAWL_READ_ONLY && owner->pin < PAWL_PIN_COUNT) {
        step_emit(reader, PAWL_STEP_READ_PIN, (pawl_step){.pin = owner->pin});
    }
}

static const value_type bounds_type = {
    "bounds", .keys = KEYS({"min", .type = &word_type}, {"max", .type = &word_type}),
    .schema = "{'minProperties': 1}"};
static const value_type wanted_type = {"wanted", .any_of = ANY_OF(&word_type, &bounds_type)};

#define CONTROL_KEYS                                                                               \
    PART_KEY, {"control", &word_type, .is_required = true}, {"at", .type = &index_type},           \
    {                                                                                              \
        "value", TYPE(.any_of = ANY_OF(&wanted_type, TYPE(.items = &wanted_type))),                \
            .is_required = true                                                                    \
    }

const value_type index_type = {"index", .most = UINT32_MAX};

static void read_bounds(document *doc, const part *owner, const pawl_control *control, node *value,
                        int32_t pair[2])
{
    if (!node_is_mapping(value)) {
        pair[0] = pair[1] = control_read_value(doc, owner, control, value);
        return;
    }
    const fields range = fields_read(doc, value, bounds_type.keys);
    node *least = fields_get(&range, "min");
    node *most = fields_get(&range, "max");
    pair[0] = least ? control_read_value(doc, owner, control, least) : INT32_MIN;
    pair[1] = most ? control_read_value(doc, owner, control, most) : INT32_MAX;
    if (!least && !most) {
        document_fail(doc, value, "a range needs a `min`, a `max`, or both");
    } else if (pair[1] < pair[0]) {
        document_fail(doc, value, "this range's `max` is less than its `min`");
    }
}

static void emit_control_test(step_reader *reader, const fields *given, uint64_t timeout_us)
{
    document *doc = reader->doc;
    const part *owner = read_part(reader, fields_get(given, "part-id"));
    const pawl_control *control =
        owner ? control_read(doc, owner, fields_get(given, "control")) : NULL;
    node *value = fields_get(given, "value");
    const size_t count = document_one_or_more(doc, value, "values");
    int32_t pairs[PART_VALUES_MAX / 2][2];
    if (count > G_N_ELEMENTS(pairs)) {
        document_fail(doc, value, "more values than the limit of %zu; split the step",
                      G_N_ELEMENTS(pairs));
    }
    if (doc->error || !control) {
        return;
    }
    const pawl_step step = {
        .part = owner->number,
        .level = (uint64_t)(control - owner->kind->controls),
        .least_us = control_read_index(doc, owner, control, fields_get(given, "at"), value, count),
        .duration_us = timeout_us};
    for (size_t i = 0; i < count; i++) {
        read_bounds(doc, owner, control, node_item(value, i), pairs[i]);
    }
    step_note_control_read(reader, owner, control);
    step_emit_text(reader, PAWL_STEP_WAIT_CONTROL, step,
                   (pawl_text){(const char *)pairs, count * sizeof *pairs});
}

static void parse_expect_control(step_reader *reader, const fields *given)
{
    emit_control_test(reader, given, 0);
}

static void parse_wait_control(step_reader *reader, const fields *given)
{
    emit_control_test(reader, given, step_timeout(given));
}

static char *within(const step_mismatch *it, const char *wanted)
{
    return it->step->duration_us ? g_strdup_printf("%s within %s", wanted, it->duration)
                                 : g_strdup(wanted);
}

static void describe_control(step_mismatch *it)
{
    const pawl_control *control = control_at(it->part, it->step->level);
    const size_t place = MIN(it->seen_us, it->text.length / (2 * sizeof(int32_t)) - 1);
    const int32_t least = pawl_text_value(it->text, 2 * place);
    const int32_t most = pawl_text_value(it->text, 2 * place + 1);
    g_autofree char *name = control_name(control);
    g_autofree char *lower = control_format(control, least);
    g_autofree char *upper = control_format(control, most);
    g_autofree char *seen = control_format(control, (int32_t)it->seen);
    g_autoptr(GString) wanted = g_string_new(NULL);
    g_string_printf(wanted, "`%s` of `%s`", name, it->part->name);
    if (pawl_control_is_list(control)) {
        g_string_append_printf(wanted, " at 0x%02X", (unsigned)(it->step->least_us + place));
    }
    if (least == most || least == INT32_MIN || most == INT32_MAX) {
        g_string_append_printf(wanted, " is %s%s",
                               least == most        ? ""
                               : least == INT32_MIN ? "at most "
                                                    : "at least ",
                               least == INT32_MIN ? upper : lower);
    } else {
        g_string_append_printf(wanted, " is %s to %s", lower, upper);
    }
    it->expected_text = within(it, wanted->str);
    it->seen_text = g_strconcat("it is ", seen, NULL);
}

/* ---- PWM ---- */

#define PWM_KEYS                                                                                   \
    PIN_KEYS, {"duty", &percentage_type, .is_required = true, .unless = "rate"},                   \
        {"rate", .type = &rate_type},                                                              \
    {                                                                                              \
        "tolerance", .type = &percentage_type                                                      \
    }

static void emit_pwm_test(step_reader *reader, const fields *given, uint64_t timeout_us)
{
    document *doc = reader->doc;
    pawl_step step = {
        .pin = read_pin(reader, given), .duration_us = timeout_us, .most_us = INT64_MAX};
    node *tolerance = fields_get(given, "tolerance");
    const uint64_t slack = tolerance ? document_percent(doc, tolerance) : DEFAULT_TOLERANCE_PPM;
    node *duty = fields_get(given, "duty");
    const uint64_t on_ppm = document_percent(doc, duty);
    const uint64_t high =
        active_level(reader, (unsigned)step.pin) ? on_ppm : PAWL_FULL_DUTY - on_ppm;
    step.level = duty ? MIN(high + slack, PAWL_FULL_DUTY) << 32 | (high - MIN(high, slack))
                      : (uint64_t)PAWL_FULL_DUTY << 32;
    node *rate = fields_get(given, "rate");
    if (rate) {
        const uint64_t millihertz = control_read_millihertz(doc, rate);
        step.least_us = millihertz - quantity_share(millihertz, slack);
        step.most_us = millihertz + quantity_share(millihertz, slack);
    }
    step_emit(reader, PAWL_STEP_PWM, step);
}

static void parse_expect_pwm(step_reader *reader, const fields *given)
{
    emit_pwm_test(reader, given, 0);
}

static void parse_wait_pwm(step_reader *reader, const fields *given)
{
    emit_pwm_test(reader, given, step_timeout(given));
}

static char *format_range(char *(*format)(uint64_t), uint64_t least, uint64_t most)
{
    g_autofree char *lower = format(least);
    g_autofree char *upper = format(most);
    return least == most ? g_strdup(lower) : g_strdup_printf("%s to %s", lower, upper);
}

static void describe_pwm(step_mismatch *it)
{
    const pawl_step *step = it->step;
    g_autofree char *duty =
        format_range(control_format_ppm, (uint32_t)step->level, step->level >> 32);
    g_autofree char *rate = format_range(control_format_millihertz, step->least_us, step->most_us);
    g_autofree char *wanted = g_strdup_printf("%s is high for %s of each period, at %s", it->pin,
                                              duty, step->most_us == INT64_MAX ? "any rate" : rate);
    g_autofree char *seen_duty = control_format_ppm(it->seen);
    g_autofree char *seen_rate = control_format_millihertz(it->seen_us);
    it->expected_text = within(it, wanted);
    it->seen_text = it->seen_us ? g_strdup_printf("%s at %s", seen_duty, seen_rate)
                                : g_strdup("it carries no PWM");
}

/* ---- Transfers ---- */

static const value_type transfer_byte_type = {.most = UINT8_MAX};
static const value_type bytes_type = {
    "bytes", .schema = "{'type': 'array', 'items': {'anyOf': [{'type': 'integer', 'minimum': 0, "
                       "'maximum': 255}, {'enum': ['any', '...']}]}}"};

#define TRANSFER_KEYS                                                                              \
    KEYS({"part-id", &word_type, .is_required = true, .stands_alone = true},                       \
         {"write", .type = &bytes_type}, {"read", .type = &bytes_type}, TIMEOUT_KEY)

/* Appends a mask and a value for each byte. Returns whether more may follow. */
static bool read_pattern(document *doc, node *list, GString *pairs, uint64_t *count)
{
    const bool is_empty = node_is_list(list) && !list->size;
    const size_t items =
        is_empty ? 0 : document_items(doc, list, "bytes, such as `[0x10, any, ...]`");
    const bool may_go_on = items && document_match(node_item(list, items - 1), WORDS("...")) == 0;
    *count = items - may_go_on;
    if (*count > PAWL_TRANSFER_KEPT) {
        document_fail(doc, list,
                      "only a transfer's first %d bytes can be judged; end them with `...`",
                      PAWL_TRANSFER_KEPT);
    }
    for (size_t i = 0; i < *count && !doc->error; i++) {
        const bool is_any = document_match(node_item(list, i), WORDS("any")) == 0;
        g_string_append_c(pairs, is_any ? 0 : (char)UINT8_MAX);
        g_string_append_c(
            pairs, is_any ? 0 : (char)value_number(doc, node_item(list, i), &transfer_byte_type));
    }
    return may_go_on || !list;
}

static void emit_transfer(step_reader *reader, const fields *given, uint64_t flags)
{
    document *doc = reader->doc;
    const part *owner = read_part(reader, fields_get(given, "part-id"));
    if (!owner) {
        return;
    }
    part_require_fault(doc, fields_get(given, "part-id"), owner, PAWL_BUS_NAK);
    g_autoptr(GString) pairs = g_string_new(NULL);
    pawl_step step = {.part = owner->number, .level = flags, .duration_us = step_timeout(given)};
    if (read_pattern(doc, fields_get(given, "write"), pairs, &step.least_us)) {
        step.level |= PAWL_TRANSFER_WRITES_MORE;
    }
    if (read_pattern(doc, fields_get(given, "read"), pairs, &step.most_us)) {
        step.level |= PAWL_TRANSFER_READS_MORE;
    }
    step_emit_text(reader, PAWL_STEP_TRANSFER, step, (pawl_text){pairs->str, pairs->len});
}

static void parse_expect_transfer(step_reader *reader, const fields *given)
{
    emit_transfer(reader, given, PAWL_TRANSFER_IS_NEXT);
}

static void parse_wait_transfer(step_reader *reader, const fields *given)
{
    emit_transfer(reader, given, 0);
}

static void append_pattern(GString *text, const char *verb, const char *pairs, uint64_t count,
                           bool may_go_on)
{
    if (count || !may_go_on) {
        g_string_append_printf(text, ", %s%s", verb, count ? "" : " nothing");
    }
    for (uint64_t i = 0; i < count; i++) {
        g_string_append_printf(text, pairs[2 * i] ? " %02X" : " any", (uint8_t)pairs[2 * i + 1]);
    }
    g_string_append(text, count && may_go_on ? " ..." : "");
}

static void describe_transfer(step_mismatch *it)
{
    const pawl_step *step = it->step;
    GString *wanted = g_string_new(step->level & PAWL_TRANSFER_IS_NEXT ? "next, a" : "a");
    g_string_append_printf(wanted, " transfer with `%s` within %s", it->part->name, it->duration);
    const char *pairs = it->text.bytes ?: "";
    append_pattern(wanted, "write", pairs, step->least_us, step->level & PAWL_TRANSFER_WRITES_MORE);
    append_pattern(wanted, "read", pairs + 2 * step->least_us, step->most_us,
                   step->level & PAWL_TRANSFER_READS_MORE);
    it->expected_text = g_string_free(wanted, false);
    it->seen_text = !it->timed_out ? g_strdup(it->seen_transfer ?: "another")
                    : it->seen_transfer
                        ? g_strconcat("none; the last was ", it->seen_transfer, NULL)
                        : g_strdup("none");
}

/* ---- Faults ---- */

static const value_type fault_type = {.words = part_fault_names};
static const value_type repeats_type = {.least = 1, .most = UINT32_MAX};
static const value_type place_type = {.least = 1, .most = UINT16_MAX - 1};

static void refuse_key(const fields *given, const char *key, bool is_refused)
{
    if (is_refused && fields_get(given, key)) {
        document_fail(given->doc, fields_get(given, key), "this fault takes no `%s`", key);
    }
}

static void parse_inject_fault(step_reader *reader, const fields *given)
{
    document *doc = reader->doc;
    const part *owner = read_part(reader, fields_get(given, "part-id"));
    node *name = fields_get(given, "fault");
    const pawl_bus_fault fault =
        (pawl_bus_fault)document_word(doc, name, "fault", fault_type.words);
    if (!owner) {
        return;
    }
    part_require_fault(doc, name, owner, fault);
    refuse_key(given, "for", fault == PAWL_BUS_NAK);
    refuse_key(given, "times", fault == PAWL_BUS_STUCK);
    refuse_key(given, "byte", fault != PAWL_BUS_NAK || owner->kind->bus != PAWL_ON_I2C);
    node *times = fields_get(given, "times");
    node *place = fields_get(given, "byte");
    pawl_step step = {.part = owner->number,
                      .level = fault,
                      .least_us = times ? value_number(doc, times, &repeats_type) : 1};
    if (fault != PAWL_BUS_NAK) {
        step.most_us = part_read_fault_length(doc, document_required(doc, given->value, "for"));
    } else if (place) {
        step.most_us = value_number(doc, place, &place_type);
    }
    step_emit(reader, PAWL_STEP_FAULT, step);
}

static void describe_fault(step_mismatch *it)
{
    it->expected_text = g_strdup_printf("a transfer with `%s` meets this `%s`", it->part->name,
                                        part_fault_names[it->step->level]);
    it->seen_text = g_strdup("none has by the end of the test");
}

const step_descriptor part_steps[] = {
    {
        .name = "expect-control",
        .summary = "A part's control has the value, or lies in the range.",
        .takes.keys = KEYS(CONTROL_KEYS),
        .parse = parse_expect_control,
        .mismatch = {PAWL_STEP_WAIT_CONTROL, describe_control},
    },
    {
        .name = "wait-control",
        .summary = "A part's control has the value, or gets it in time.",
        .takes.keys = KEYS(CONTROL_KEYS, TIMEOUT_KEY),
        .parse = parse_wait_control,
    },
    {
        .name = "expect-pwm",
        .summary = "The pin carries PWM of this duty and rate.",
        .takes.keys = KEYS(PWM_KEYS),
        .parse = parse_expect_pwm,
        .mismatch = {PAWL_STEP_PWM, describe_pwm},
    },
    {
        .name = "wait-pwm",
        .summary = "The pin carries PWM of this duty and rate, or does in time.",
        .takes.keys = KEYS(PWM_KEYS, TIMEOUT_KEY),
        .parse = parse_wait_pwm,
    },
    {
        .name = "expect-transfer",
        .summary = "The part's next transfer succeeds, and has these bytes.",
        .takes.keys = TRANSFER_KEYS,
        .parse = parse_expect_transfer,
        .mismatch = {PAWL_STEP_TRANSFER, describe_transfer},
    },
    {
        .name = "wait-transfer",
        .summary = "A transfer with the part succeeds in time, and has these bytes.",
        .takes.keys = TRANSFER_KEYS,
        .parse = parse_wait_transfer,
    },
    {
        .name = "inject-fault",
        .summary =
            "The part refuses its next transfers, stretches their clock, or holds its data line.",
        .takes.keys = KEYS(PART_KEY, {"fault", &fault_type, .is_required = true},
                           {"times", .type = &repeats_type}, {"byte", .type = &place_type},
                           {"for", .type = &duration_type}),
        .takes.schema =
            "{'oneOf': ["
            "{'properties': {'fault': {'const': 'nak'}, 'for': false}}, "
            "{'properties': {'fault': {'const': 'stretch'}, 'byte': false}, 'required': ['for']}, "
            "{'properties': {'fault': {'const': 'stuck'}, 'byte': false, 'times': false}, "
            "'required': ['for']}]}",
        .parse = parse_inject_fault,
        .mismatch = {PAWL_STEP_FAULT, describe_fault},
    },
    {0},
};
