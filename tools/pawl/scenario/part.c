#include "part.h"

#include "build/part_library.h"
#include "control.h"
#include "scenario.h"

#include <pawl/port/pin_map.h>

enum { DEFAULT_FAULT_US = 20 * G_TIME_SPAN_MILLISECOND };

/* ---- The keys that a bus brings ---- */

static const value_type address_type = {.least = 0x08, .most = 0x77};
static const value_type line_rate_type = {.least = 300, .most = 3000000};
static const value_type fault_count_type = {.most = 100};
static const value_type faults_type = {
    "faults",
    .keys = KEYS({"nak", .type = &fault_count_type}, {"stretch", .type = &fault_count_type},
                 {"stuck", .type = &fault_count_type}, {"for", .type = &duration_type}),
};

#define PIN_KEY(name)                                                                              \
    {                                                                                              \
        name, &pin_number_type, .is_required = true                                                \
    }

/* The pins come first, in the order of a pawl_wiring's. */
static const value_key *const bus_keys[] = {
    [PAWL_ON_PINS] = (const value_key[]){{0}},
    [PAWL_ON_I2C] =
        KEYS(PIN_KEY("sda"), PIN_KEY("scl"), {"address", &address_type, .is_required = true},
             {"faults", .type = &faults_type}),
    [PAWL_ON_SPI] = KEYS(PIN_KEY("sck"), PIN_KEY("mosi"), PIN_KEY("miso"), PIN_KEY("cs"),
                         {"faults", .type = &faults_type}),
    [PAWL_ON_SERIAL] = KEYS(PIN_KEY("tx"), PIN_KEY("rx"), {"baud", .type = &line_rate_type}),
};

static unsigned count_bus_pins(const pawl_part_kind *kind)
{
    unsigned count = 0;
    while (bus_keys[kind->bus][count].type == &pin_number_type) {
        count++;
    }
    return count;
}

const char *part_bus_pin_key(const part *one, unsigned place)
{
    return place < count_bus_pins(one->kind) ? bus_keys[one->kind->bus][place].name : NULL;
}

const char *const part_fault_names[] = {"nak", "stretch", "stuck", NULL};

/* ---- All the keys of a kind ---- */

typedef struct {
    value_key keys[DOCUMENT_KEYS_MAX];
    char names[PAWL_CONTROLS_MAX][PART_CONTROL_NAME_MAX + 1];
} key_table;

static const value_type level_words = {.words = WORDS("low", "high")};

static const value_type list_values = {
    .any_of = ANY_OF(&word_type, TYPE(.items = &word_type), TYPE(.schema = "{'type': 'object'}")),
};

static const value_type *type_of(const pawl_control *control)
{
    return pawl_control_is_list(control)             ? &list_values
           : control->unit == PAWL_UNIT_PIN          ? &pin_number_type
           : control->unit == PAWL_UNIT_LEVEL        ? &level_words
           : control->unit == PAWL_UNIT_MICROSECONDS ? &duration_type
           : control->unit == PAWL_UNIT_PPM          ? &percentage_type
                                                     : &word_type;
}

static void list_keys(const pawl_part_kind *kind, const value_type *named_as, key_table *table)
{
    *table = (key_table){.keys = {{"type", named_as, .is_required = true}}};
    value_key *next = &table->keys[1];
    for (const value_key *key = bus_keys[kind->bus]; key->name; key++) {
        *next++ = *key;
    }
    for (unsigned i = 0; i < pawl_controls_count(kind); i++) {
        const pawl_control *control = &kind->controls[i];
        g_autofree char *name = control_name(control);
        g_strlcpy(table->names[i], name, sizeof table->names[i]);
        if (control->access != PAWL_READ_ONLY) {
            *next++ = (value_key){table->names[i], type_of(control),
                                  .is_required = control->unit == PAWL_UNIT_PIN};
        }
    }
}

enum { OWN_KINDS_MAX = 32 };

static const value_type *part_choices[OWN_KINDS_MAX + 2];

/* The schema's choices follow from the table of kinds. */
__attribute__((constructor)) static void list_part_choices(void)
{
    static struct {
        const char *words[2];
        value_type name, whole;
        key_table table;
    } kinds[OWN_KINDS_MAX];
    static const value_type users_type = {
        .schema = "{'type': 'object', 'required': ['type'], "
                  "'properties': {'type': {'type': 'string', 'pattern': '[.][cC]$'}}}"};
    size_t count = 0;
    for (; pawl_part_kinds[count]; count++) {
        __auto_type each = &kinds[count];
        each->words[0] = pawl_part_kinds[count]->name;
        each->name.words = each->words;
        list_keys(pawl_part_kinds[count], &each->name, &each->table);
        each->whole.keys = each->table.keys;
        part_choices[count] = &each->whole;
    }
    part_choices[count] = &users_type;
}

const value_type parts_type = {
    .values = TYPE("part", .any_of = part_choices),
    .schema = "{'propertyNames': {'pattern': '^[^0-9]'}}",
};

/* ---- Looking up ---- */

static part *part_at(const scenario *test, unsigned index)
{
    return &g_array_index(test->parts, part, index);
}

const part *scenario_part_named(const scenario *test, node *name)
{
    for (unsigned i = 0; i < test->parts->len; i++) {
        if (document_match(name, WORDS(part_at(test, i)->name)) == 0) {
            return part_at(test, i);
        }
    }
    return NULL;
}

/* A user's part may only be watching the pin. */
const part *scenario_part_on(const scenario *test, uint64_t pin)
{
    const part *found = NULL;
    for (unsigned i = 0; i < test->parts->len && pin < PAWL_PIN_COUNT; i++) {
        if (part_at(test, i)->pin == pin && (!found || found->source)) {
            found = part_at(test, i);
        }
    }
    return found;
}

const part *scenario_part_numbered(const scenario *test, uint64_t number)
{
    return number - 1 < test->parts->len ? part_at(test, (unsigned)number - 1) : NULL;
}

const char *part_controller_pin_key(const part *one, unsigned pin)
{
    for (unsigned place = 0; place < PAWL_CS && part_bus_pin_key(one, place); place++) {
        if (one->wiring.pins[place] == pin) {
            return part_bus_pin_key(one, place);
        }
    }
    return NULL;
}

bool part_step_drives_pin(const scenario *test, const script_entry *entry, pawl_step *drive)
{
    const part *owner = scenario_part_numbered(test, entry->step.part);
    if (entry->kind == PAWL_STEP_SET_CONTROL && part_is_button(owner)) {
        const bool is_pressed = pawl_text_value(entry->text, 0);
        *drive = (pawl_step){owner->pin, .level = is_pressed            ? owner->active_level
                                                  : owner->has_resistor ? !owner->active_level
                                                                        : PAWL_LEVEL_FLOATING};
        return true;
    }
    *drive = entry->step;
    return entry->kind == PAWL_STEP_SET_PIN;
}

/* ---- Reading one ---- */

void part_clear(void *entry)
{
    part *one = entry;
    g_free(one->name);
    g_free(one->source);
    g_free(one->library);
    g_free(one->state);
    g_array_unref(one->messages);
}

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
    const char *names[OWN_KINDS_MAX + 1] = {NULL};
    for (size_t i = 0; pawl_part_kinds[i]; i++) {
        names[i] = pawl_part_kinds[i]->name;
    }
    one->kind = pawl_part_kinds[document_word(doc, type, "type of part", names)];
}

static void read_faults(part *one, document *doc, node *faults)
{
    const fields given = fields_read(doc, faults, faults_type.keys);
    for (unsigned fault = 0; fault < PAWL_BUS_FAULTS; fault++) {
        node *times = fields_get(&given, part_fault_names[fault]);
        one->wiring.faults[fault] = (uint8_t)value_number(doc, times, &fault_count_type);
        if (times) {
            part_require_fault(doc, times, one, (pawl_bus_fault)fault);
        }
    }
    node *length = fields_get(&given, "for");
    one->wiring.fault_us = length ? part_read_fault_length(doc, length) : DEFAULT_FAULT_US;
}

void part_require_fault(document *doc, node *at, const part *one, pawl_bus_fault fault)
{
    if (one->kind->bus != PAWL_ON_I2C && one->kind->bus != PAWL_ON_SPI) {
        document_fail(doc, at, "`%s` is on no I2C or SPI bus", one->name);
    } else if (fault == PAWL_BUS_STRETCH && one->kind->bus != PAWL_ON_I2C) {
        document_fail(doc, at, "only a part on I2C can stretch the clock");
    }
}

uint32_t part_read_fault_length(document *doc, node *length)
{
    const uint64_t length_us = document_duration(doc, length);
    if (length && (!length_us || length_us > G_TIME_SPAN_HOUR)) {
        document_fail(doc, length, "a fault lasts from 1 us to 1 h");
    }
    return (uint32_t)length_us;
}

static uint8_t read_address(document *doc, node *address)
{
    const uint64_t number = document_number(doc, address, 0, UINT8_MAX);
    if (number < address_type.least || number > address_type.most) {
        document_fail(doc, address, "an I2C address has 7 bits, and runs from 0x08 to 0x77");
    }
    return (uint8_t)number;
}

static void read_wiring(part *one, const fields *given)
{
    document *doc = given->doc;
    const pawl_bus_kind bus = one->kind->bus;
    for (unsigned i = 0; i < count_bus_pins(one->kind); i++) {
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
            baud ? (uint32_t)value_number(doc, baud, &line_rate_type) : SCENARIO_DEFAULT_BAUD;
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
    key_table table;
    list_keys(one->kind, NULL, &table);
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

/* ---- Parts together ---- */

/* The pins that it takes, as roles: 1 for its own, and 2 on for those that its bus shares. */
static bool list_roles(const part *one, uint8_t roles[PAWL_PIN_COUNT], unsigned *twice)
{
    uint8_t pins[PAWL_CONTROLS_MAX + sizeof one->wiring.pins];
    unsigned count = count_bus_pins(one->kind);
    memcpy(pins, one->wiring.pins, count);
    const unsigned shared = one->kind->bus == PAWL_ON_I2C   ? count
                            : one->kind->bus == PAWL_ON_SPI ? PAWL_CS
                                                            : 0;
    const pawl_control *control;
    for (unsigned i = 0; !one->source && (control = control_at(one, i)); i++) {
        if (control->unit == PAWL_UNIT_PIN) {
            pins[count++] = (uint8_t)*pawl_control_field(one->state, control);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        *twice = pins[i];
        if (roles[pins[i]]) {
            return false;
        }
        roles[pins[i]] = (uint8_t)(i < shared ? sizeof one->wiring.pins * one->kind->bus + i : 1);
    }
    return true;
}

static void check_against(document *doc, node *at, const part *one, const uint8_t *roles,
                          const part *other)
{
    uint8_t others[PAWL_PIN_COUNT] = {0};
    unsigned pin;
    list_roles(other, others, &pin);
    for (pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        if (roles[pin] && others[pin] && (roles[pin] == 1 || roles[pin] != others[pin])) {
            document_fail(doc, at, "pin %u already belongs to `%s`", pin, other->name);
        }
    }
    if (one->wiring.address && one->wiring.address == other->wiring.address &&
        one->wiring.pins[PAWL_SDA] == other->wiring.pins[PAWL_SDA]) {
        document_fail(doc, at, "the address 0x%02X already belongs to `%s`", one->wiring.address,
                      other->name);
    }
    if (one->source && other->source && !g_str_equal(one->source, other->source) &&
        g_str_equal(one->kind->name, other->kind->name)) {
        document_fail(doc, at, "this file and that of `%s` both call their kind `%s`", other->name,
                      one->kind->name);
    }
}

static void check_among_others(const scenario *test, document *doc, node *name, const part *one)
{
    uint8_t roles[PAWL_PIN_COUNT] = {0};
    unsigned twice;
    if (g_ascii_isdigit(one->name[0])) {
        document_fail(doc, name, "a part's name may not start with a digit, as pins do");
    } else if (scenario_part_named(test, name)) {
        document_fail(doc, name, "there are two parts named `%s`", one->name);
    } else if (test->parts->len == PAWL_PARTS_MAX) {
        document_fail(doc, name, "there are more parts than the limit of %d", PAWL_PARTS_MAX);
    } else if (!list_roles(one, roles, &twice)) {
        document_fail(doc, name, "`%s` has pin %u twice", one->name, twice);
    }
    for (unsigned i = 0; i < test->parts->len && !doc->error; i++) {
        check_against(doc, name, one, roles, part_at(test, i));
    }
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
        check_among_others(test, doc, name, &one);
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
            g_array_remove_index(test->parts, (unsigned)(replaced - part_at(test, 0)));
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
        part *one = part_at(test, i);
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

size_t parts_encode(const scenario *test, part_cursor *cursor, uint8_t reply[PAWL_REPLY_MAX])
{
    size_t size = 0;
    while (cursor->part < test->parts->len && size + PAWL_MESSAGE_MAX <= PAWL_REPLY_MAX) {
        const GArray *messages = part_at(test, cursor->part)->messages;
        size += pawl_message_encode(&g_array_index(messages, pawl_message, cursor->message++),
                                    reply + size);
        if (cursor->message == messages->len) {
            *cursor = (part_cursor){.part = cursor->part + 1};
        }
    }
    return size;
}
