/* Reads a scenario's `parts`. */
#include "build/part_library.h"
#include "control.h"
#include "part_clashes.h"
#include "part_keys.h"
#include "scenario.h"

#include <pawl/port/pin_map.h>

enum { DEFAULT_FAULT_US = 20 * G_TIME_SPAN_MILLISECOND };

static void read_kind(part *one, document *doc, node *type)
{
    const char *text = document_text(doc, type, NULL);
    if (!g_strcmp0(firmware_language(text), "c")) {
        g_autoptr(GError) error = NULL;
        one->source = scenario_resolve(doc, text);
        one->kind = part_library_load(one->source, &one->library, &error);
        if (error) {
            document_fail_at_length(doc, type, "cannot use the part `%s`: %s", text,
                                    error->message);
        }
        return;
    }
    const char *names[PART_KINDS_MAX + 1] = {NULL};
    for (size_t i = 0; pawl_part_kinds[i]; i++) {
        names[i] = pawl_part_kinds[i]->name;
    }
    one->kind = pawl_part_kinds[document_word(doc, type, "type of part", names)];
}

static void read_faults(part *one, document *doc, node *faults)
{
    const fields given = fields_read(doc, faults, part_faults_type.keys);
    for (unsigned fault = 0; fault < PAWL_BUS_FAULTS; fault++) {
        node *times = fields_get(&given, part_fault_names[fault]);
        one->wiring.faults[fault] = (uint8_t)value_number(doc, times, &part_fault_count_type);
        if (times) {
            part_require_fault(doc, times, one, (pawl_bus_fault)fault);
        }
    }
    node *length = fields_get(&given, "for");
    one->wiring.fault_us = length ? part_read_fault_length(doc, length) : DEFAULT_FAULT_US;
}

static uint8_t read_address(document *doc, node *address)
{
    const uint64_t number = document_number(doc, address, 0, UINT8_MAX);
    if (number < part_address_type.least || number > part_address_type.most) {
        document_fail(doc, address, "an I2C address has 7 bits, and runs from 0x08 to 0x77");
    }
    return (uint8_t)number;
}

static void read_wiring(part *one, const fields *given)
{
    document *doc = given->doc;
    const pawl_bus_kind bus = one->kind->bus;
    for (unsigned i = 0; part_bus_pin_key(one, i); i++) {
        one->wiring.pins[i] =
            (uint8_t)scenario_read_pin_number(doc, fields_get(given, part_bus_pin_key(one, i)));
    }
    const uint8_t *pins = one->wiring.pins;
    const char *lack = NULL;
    if (bus == PAWL_ON_I2C) {
        one->wiring.address = read_address(doc, fields_get(given, "address"));
        lack = pawl_i2c_unit(pins[PAWL_SDA], pins[PAWL_SCL]) < 0 ? PAWL_I2C_PINS : NULL;
    } else if (bus == PAWL_ON_SPI) {
        const int unit = pawl_spi_unit(pins[PAWL_SCK], pins[PAWL_MOSI], pins[PAWL_MISO]);
        lack = unit < 0 ? PAWL_SPI_PINS : NULL;
    } else if (bus == PAWL_ON_SERIAL) {
        node *baud = fields_get(given, "baud");
        one->wiring.baud =
            baud ? (uint32_t)value_number(doc, baud, &part_line_rate_type) : SCENARIO_DEFAULT_BAUD;
        lack = pawl_uart1_has_pins(pins[PAWL_TX], pins[PAWL_RX]) ? NULL : PAWL_UART1_PINS;
    }
    if (lack) {
        document_fail(doc, given->value, "no controller has these pins: %s", lack);
    }
    if (bus == PAWL_ON_I2C || bus == PAWL_ON_SPI) {
        read_faults(one, doc, fields_get(given, "faults"));
    }
}

static void add_values(scenario *test, part *one, const pawl_control *control, uint32_t first,
                       const GArray *values)
{
    for (unsigned done = 0; done < values->len; done += PART_VALUES_MAX) {
        const size_t size = MIN(values->len - done, PART_VALUES_MAX) * sizeof(int32_t);
        const char *bytes = g_string_chunk_insert_len(
            test->texts, (const char *)&g_array_index(values, int32_t, done), (gssize)size);
        const pawl_message piece = {
            .kind = PAWL_STEP_SET_CONTROL,
            .step = {.level = (uint64_t)(control - one->kind->controls), .least_us = first + done},
            .text = {bytes, size}};
        g_array_append_val(one->messages, piece);
    }
}

static void read_values(scenario *test, part *one, document *doc, const pawl_control *control,
                        node *at, node *values)
{
    g_autoptr(GArray) numbers = control_read_values(doc, one, control, values);
    const uint32_t first = control_read_index(doc, one, control, at, values, numbers->len);
    if (!doc->error && !pawl_control_is_list(control) && !control->get) {
        *pawl_control_field(one->state, control) = g_array_index(numbers, int32_t, 0);
    }
    add_values(test, one, control, first, numbers);
}

/* A list may be given as a mapping from indexes. */
static void read_controls(scenario *test, part *one, const fields *given, bool are_fixed)
{
    const pawl_control *control;
    for (unsigned i = 0; (control = control_at(one, i)); i++) {
        g_autofree char *name = control_name(control);
        const bool is_due =
            control->access != PAWL_READ_ONLY && pawl_control_is_fixed(control) == are_fixed;
        node *value = is_due ? fields_get(given, name) : NULL;
        if (value && pawl_control_is_list(control) && node_is_mapping(value)) {
            for (size_t j = 0; j < document_pairs(given->doc, value, ""); j++) {
                read_values(test, one, given->doc, control, node_key(value, j),
                            node_value(value, j));
            }
        } else if (node_is_list(value) && !pawl_control_is_list(control)) {
            document_fail(given->doc, value, "`%s` is one value, and no list", name);
        } else if (value) {
            read_values(test, one, given->doc, control, NULL, value);
        }
    }
}

static int32_t control_or(const part *one, const char *name, pawl_unit unit, int32_t otherwise)
{
    const pawl_control *control;
    for (unsigned i = 0; (control = control_at(one, i)); i++) {
        if (g_str_equal(control->name, name) && control->unit == unit && !control->get) {
            return *pawl_control_field(one->state, control);
        }
    }
    return otherwise;
}

static void read_keys(scenario *test, part *one, document *doc, node *value)
{
    part_key_table table;
    part_list_keys(one->kind, NULL, &table);
    const fields given = fields_read(doc, value, table.keys);
    one->state = g_malloc0(one->kind->size + 1);
    pawl_part_initialise(one->kind, one->state);
    read_wiring(one, &given);
    read_controls(test, one, &given, true);
    const char *problem = one->kind->check && !doc->error ? one->kind->check(one->state) : NULL;
    if (problem) {
        document_fail(doc, value, "%s", problem);
    }
    read_controls(test, one, &given, false);
    one->pin = (unsigned)control_or(one, "pin", PAWL_UNIT_PIN, PAWL_PIN_COUNT);
    one->active_level = control_or(one, "active", PAWL_UNIT_LEVEL, true);
    one->has_resistor = control_or(one, "resistor", PAWL_UNIT_FLAG, false);
}

static void read_part(scenario *test, document *doc, node *name, node *value)
{
    part one = {.name = g_strdup(document_text(doc, name, NULL)),
                .messages = g_array_new(false, false, sizeof(pawl_message))};
    document_pairs(doc, value, "`key: value` pairs, such as `{type: led, pin: 25}`");
    read_kind(&one, doc, document_required(doc, value, "type"));
    if (!doc->error) {
        read_keys(test, &one, doc, value);
    }
    if (!doc->error) {
        part_refuse_clashes(test, doc, name, &one);
    }
    if (doc->error) {
        part_clear(&one);
    } else {
        g_array_append_val(test->parts, one);
    }
}

void parts_read(scenario *test, document *doc, node *mapping)
{
    const size_t count = document_pairs(doc, mapping, "`name: {type: led, pin: 25}` pairs");
    for (size_t i = 0; i < count; i++) {
        const part *replaced = scenario_part_named(test, node_key(mapping, i));
        if (replaced) {
            g_array_remove_index(test->parts, (unsigned)(replaced - scenario_part_at(test, 0)));
        }
    }
    for (size_t i = 0; i < count && !doc->error; i++) {
        read_part(test, doc, node_key(mapping, i), node_value(mapping, i));
    }
}

/* A glob may have found a part's file among the firmware's. */
static void add_source(firmware *code, const char *source)
{
    unsigned index;
    if (g_ptr_array_find_with_equal_func(code->files, source, g_str_equal, &index)) {
        g_ptr_array_remove_index(code->files, index);
    }
    if (!g_ptr_array_find_with_equal_func(code->part_files, source, g_str_equal, NULL)) {
        g_ptr_array_add(code->part_files, g_strdup(source));
    }
}

void parts_finish(scenario *test)
{
    for (unsigned i = 0; i < test->parts->len; i++) {
        part *one = scenario_part_at(test, i);
        one->number = i + 1;
        for (unsigned j = 0; j < one->messages->len; j++) {
            g_array_index(one->messages, pawl_message, j).step.part = one->number;
        }
        const pawl_message head = {.kind = PAWL_MESSAGE_PART,
                                   .wiring = one->wiring,
                                   .texts = {pawl_text_of(one->kind->name),
                                             pawl_text_of(one->library), pawl_text_of(one->name)}};
        g_array_prepend_val(one->messages, head);
        if (one->source) {
            add_source(&test->firmware, one->source);
        }
    }
}
