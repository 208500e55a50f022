#include "control.h"

#include "base/quantity.h"
#include "scenario.h"

#include <inttypes.h>

char *control_name(const pawl_control *control)
{
    return g_strdelimit(g_strdup(control->name), "_", '-');
}

const pawl_control *control_at(const part *owner, uint64_t index)
{
    return owner && index < pawl_controls_count(owner->kind) ? &owner->kind->controls[index] : NULL;
}

const pawl_control *control_pressed(const part *owner)
{
    const pawl_control *each;
    for (unsigned i = 0; (each = control_at(owner, i)); i++) {
        if (g_str_equal(each->name, "pressed") && each->unit == PAWL_UNIT_FLAG &&
            each->access == PAWL_SETTABLE && !pawl_control_is_list(each)) {
            break;
        }
    }
    return each;
}

const pawl_control *control_read(document *doc, const part *owner, node *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) controls = g_ptr_array_new();
    const pawl_control *each;
    for (unsigned i = 0; (each = control_at(owner, i)); i++) {
        if (!pawl_control_is_fixed(each)) {
            g_ptr_array_add(names, control_name(each));
            g_ptr_array_add(controls, (void *)each);
        } else if (document_match(name, WORDS(each->name)) == 0) {
            document_fail(doc, name, "`%s` is fixed once the run begins; set it under `parts`",
                          each->name);
        }
    }
    g_ptr_array_add(names, NULL);
    const int index = document_word(doc, name, "control", (const char *const *)names->pdata);
    return name && !doc->error ? controls->pdata[index] : NULL;
}

pawl_bounds control_bounds(const part *owner, const pawl_control *control)
{
    if (control->bounds) {
        return control->bounds(owner->state);
    }
    if (control->least || control->most) {
        return (pawl_bounds){control->count, control->least, control->most};
    }
    switch (control->unit) {
    case PAWL_UNIT_FLAG:
    case PAWL_UNIT_LEVEL:
        return (pawl_bounds){control->count, 0, 1};
    case PAWL_UNIT_PIN:
        return (pawl_bounds){control->count, 0, PAWL_PIN_COUNT - 1};
    case PAWL_UNIT_PPM:
        return (pawl_bounds){control->count, 0, PAWL_FULL_DUTY};
    case PAWL_UNIT_NONE:
    case PAWL_UNIT_MICROVOLTS:
        return (pawl_bounds){control->count, INT32_MIN, INT32_MAX};
    default:
        return (pawl_bounds){control->count, 0, INT32_MAX};
    }
}

/* ---- Reading ---- */

static const quantity_unit counts[] = {{"", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {0}};
static const quantity_unit volts[] = {{"V", 1000000}, {"mV", 1000}, {"uV", 1}, {0}};
static const quantity_unit hertz[] = {{"Hz", 1000}, {"kHz", 1000000}, {"MHz", 1000000000}, {0}};

static int64_t read_scaled(document *doc, node *value, const quantity_unit *units, const char *what)
{
    const char *text = document_text(doc, value, NULL);
    const bool is_negative = *text == '-';
    uint64_t size = 0;
    if (value && !quantity_scaled(text + is_negative, units, &size)) {
        document_fail(doc, value, "`%.60s` is not %s", text, what);
    }
    return is_negative ? -(int64_t)size : (int64_t)size;
}

uint64_t control_read_millihertz(document *doc, node *value)
{
    const int64_t rate = read_scaled(doc, value, hertz, "a rate such as 0.5Hz or 25kHz");
    if (rate < 0) {
        document_fail(doc, value, "a rate cannot be negative");
    }
    return (uint64_t)MAX(rate, 0);
}

static int64_t read_in_unit(document *doc, node *value, pawl_unit unit)
{
    switch (unit) {
    case PAWL_UNIT_FLAG:
        return document_word(doc, value, "value", WORDS("0", "1", "false", "true")) % 2;
    case PAWL_UNIT_LEVEL:
        return document_word(doc, value, "level", WORDS("low", "high"));
    case PAWL_UNIT_PIN:
        return scenario_read_pin_number(doc, value);
    case PAWL_UNIT_MICROVOLTS:
        return read_scaled(doc, value, volts, "a voltage such as 1.65V or 20mV");
    case PAWL_UNIT_MILLIHERTZ:
        return (int64_t)control_read_millihertz(doc, value);
    case PAWL_UNIT_MICROSECONDS:
        return (int64_t)document_duration(doc, value);
    case PAWL_UNIT_PPM:
        return (int64_t)document_percent(doc, value);
    default:
        return g_ascii_strncasecmp(document_text(doc, value, NULL), "0x", 2)
                   ? read_scaled(doc, value, counts, "a whole number")
                   : (int64_t)document_number(doc, value, 0, INT32_MAX);
    }
}

int32_t control_read_value(document *doc, const part *owner, const pawl_control *control,
                           node *value)
{
    const pawl_bounds bounds = control_bounds(owner, control);
    const int64_t number = read_in_unit(doc, value, control->unit);
    if (value && (number < bounds.least || number > bounds.most)) {
        g_autofree char *name = control_name(control);
        g_autofree char *least = control_format(control, bounds.least);
        g_autofree char *most = control_format(control, bounds.most);
        document_fail(doc, value, "`%.60s` is out of range: `%s` runs from %s to %s",
                      document_text(doc, value, NULL), name, least, most);
    }
    return (int32_t)CLAMP(number, bounds.least, bounds.most);
}

uint32_t control_read_index(document *doc, const part *owner, const pawl_control *control, node *at,
                            node *values, size_t count)
{
    const uint32_t length = control_bounds(owner, control).count;
    g_autofree char *name = control_name(control);
    if (!pawl_control_is_list(control) && (at || count > 1)) {
        document_fail(doc, at ?: values, "`%s` is one value, and no list", name);
    }
    const uint32_t first = (uint32_t)document_number(doc, at, 0, MAX(length, 1) - 1);
    if (count > length - first) {
        document_fail(doc, values, "these values run past the end of `%s`, which has %u", name,
                      length);
    }
    return first;
}

GArray *control_read_values(document *doc, const part *owner, const pawl_control *control,
                            node *values)
{
    GArray *numbers = g_array_new(false, false, sizeof(int32_t));
    for (size_t i = 0; i < document_one_or_more(doc, values, "values"); i++) {
        const int32_t number = control_read_value(doc, owner, control, node_item(values, i));
        g_array_append_val(numbers, number);
    }
    return numbers;
}

/* ---- Writing ---- */

static char *format_signed(int64_t number, uint64_t scale, const char *unit)
{
    g_autofree char *size = text_decimal((uint64_t)ABS(number), scale, unit);
    return g_strconcat(number < 0 ? "-" : "", size, NULL);
}

char *control_format_millihertz(uint64_t millihertz)
{
    return millihertz < 1000000 ? text_decimal(millihertz, 1000, " Hz")
                                : text_decimal(millihertz, 1000000, " kHz");
}

char *control_format_ppm(uint64_t ppm)
{
    return text_decimal(ppm, QUANTITY_WHOLE_PPM / 100, "%");
}

char *control_format(const pawl_control *control, int32_t value)
{
    switch (control->unit) {
    case PAWL_UNIT_BITS:
        return g_strdup_printf("0x%02X", (uint32_t)value);
    case PAWL_UNIT_FLAG:
        return g_strdup(value ? "true" : "false");
    case PAWL_UNIT_LEVEL:
        return g_strdup(value ? "high" : "low");
    case PAWL_UNIT_MICROVOLTS:
        return format_signed(value, 1000000, " V");
    case PAWL_UNIT_MILLIHERTZ:
        return control_format_millihertz((uint32_t)value);
    case PAWL_UNIT_MICROSECONDS:
        return format_signed(value, 1000, " ms");
    case PAWL_UNIT_PPM:
        return control_format_ppm((uint32_t)value);
    default:
        return g_strdup_printf("%" PRId32, value);
    }
}
