#include "part_keys.h"

#include "control.h"
#include "scenario.h"

/* ---- The keys that a bus brings ---- */

const value_type part_address_type = {.least = 0x08, .most = 0x77};
const value_type part_line_rate_type = {.least = 300, .most = 3000000};
const value_type part_fault_count_type = {.most = 100};
const value_type part_faults_type = {
    "faults",
    .keys =
        KEYS({"nak", .type = &part_fault_count_type}, {"stretch", .type = &part_fault_count_type},
             {"stuck", .type = &part_fault_count_type}, {"for", .type = &duration_type}),
};
static const value_type spi_faults_type = {.any_of = ANY_OF(&part_faults_type),
                                           .schema = "{'not': {'required': ['stretch']}}"};

#define PIN_KEY(name)                                                                              \
    {                                                                                              \
        name, &pin_number_type, .is_required = true                                                \
    }

/* The pins come first, in the order of a pawl_wiring's. */
static const value_key *const bus_keys[] = {
    [PAWL_ON_PINS] = (const value_key[]){{0}},
    [PAWL_ON_I2C] =
        KEYS(PIN_KEY("sda"), PIN_KEY("scl"), {"address", &part_address_type, .is_required = true},
             {"faults", .type = &part_faults_type}),
    [PAWL_ON_SPI] = KEYS(PIN_KEY("sck"), PIN_KEY("mosi"), PIN_KEY("miso"), PIN_KEY("cs"),
                         {"faults", .type = &spi_faults_type}),
    [PAWL_ON_SERIAL] = KEYS(PIN_KEY("tx"), PIN_KEY("rx"), {"baud", .type = &part_line_rate_type}),
};

const char *part_bus_pin_key(const part *one, unsigned place)
{
    const value_key *key = &bus_keys[one->kind->bus][place];
    return key->type == &pin_number_type ? key->name : NULL;
}

const char *const part_fault_names[] = {"nak", "stretch", "stuck", NULL};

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

/* ---- All the keys of a kind ---- */

static const value_type level_words = {.words = WORDS("low", "high")};
static const value_type flag_words = {.words = WORDS("0", "1", "false", "true")};
static const value_type count_type = {
    "count", .schema = "{'type': ['integer', 'string'], 'minimum': 0, 'pattern': "
                       "'^(0[xX][0-9a-fA-F]+|[0-9.]+ *(KiB|MiB)?)$'}"};
static const value_type counts_type = {"counts",
                                       .any_of = ANY_OF(&count_type, TYPE(.items = &count_type))};
static const value_type list_values = {
    .any_of = ANY_OF(&counts_type, TYPE(.values = &counts_type,
                                        .schema = "{'propertyNames': {'pattern': '^[0-9]'}}")),
};

/* Only the schema reads these, so they need suit only Pawl's own kinds. */
static const value_type *type_of(const pawl_control *control)
{
    static const value_type *const types[] = {
        [PAWL_UNIT_NONE] = &count_type,      [PAWL_UNIT_BITS] = &count_type,
        [PAWL_UNIT_FLAG] = &flag_words,      [PAWL_UNIT_LEVEL] = &level_words,
        [PAWL_UNIT_PIN] = &pin_number_type,  [PAWL_UNIT_MICROVOLTS] = &voltage_type,
        [PAWL_UNIT_MILLIHERTZ] = &rate_type, [PAWL_UNIT_MICROSECONDS] = &duration_type,
        [PAWL_UNIT_PPM] = &percentage_type,
    };
    return pawl_control_is_list(control) ? &list_values : types[control->unit];
}

void part_list_keys(const pawl_part_kind *kind, const value_type *named_as, part_key_table *table)
{
    *table = (part_key_table){.keys = {{"type", named_as, .is_required = true}}};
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

static const value_type *part_choices[PART_KINDS_MAX + 2];

/* The schema's choices follow from the table of kinds. */
__attribute__((constructor)) static void list_part_choices(void)
{
    static struct {
        const char *words[2];
        value_type name, whole;
        part_key_table table;
    } kinds[PART_KINDS_MAX];
    static const value_type users_type = {
        .schema = "{'type': 'object', 'required': ['type'], "
                  "'properties': {'type': {'type': 'string', 'pattern': '[.][cC]$'}}}"};
    size_t count = 0;
    for (; pawl_part_kinds[count]; count++) {
        __auto_type each = &kinds[count];
        each->words[0] = pawl_part_kinds[count]->name;
        each->name.words = each->words;
        part_list_keys(pawl_part_kinds[count], &each->name, &each->table);
        each->whole.keys = each->table.keys;
        part_choices[count] = &each->whole;
    }
    part_choices[count] = &users_type;
}

const value_type parts_type = {
    .values = TYPE("part", .any_of = part_choices),
    .schema = "{'propertyNames': {'pattern': '^[^0-9]'}}",
};
