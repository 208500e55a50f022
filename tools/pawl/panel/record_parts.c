#include "record_parts.h"

#include "scenario/control.h"

#include <inttypes.h>

static void write_number(yaml_writer *out, const char *key, uint64_t number)
{
    yaml_word(out, "%s", key);
    yaml_word(out, "%" PRIu64, number);
}

static void write_values(yaml_writer *out, const pawl_control *control, pawl_text values)
{
    if (pawl_control_is_list(control)) {
        yaml_begin_list(out, true);
    }
    for (size_t i = 0; i < values.length / sizeof(int32_t); i++) {
        g_autofree char *text = control_format(control, pawl_text_value(values, i));
        yaml_word(out, "%s", text);
    }
    if (pawl_control_is_list(control)) {
        yaml_end_list(out);
    }
}

static void write_wiring(yaml_writer *out, const part *one)
{
    const pawl_wiring *wiring = &one->wiring;
    for (unsigned i = 0; part_bus_pin_key(one, i); i++) {
        write_number(out, part_bus_pin_key(one, i), wiring->pins[i]);
    }
    if (wiring->address) {
        yaml_word(out, "address");
        yaml_word(out, "0x%02X", wiring->address);
    }
    if (wiring->baud) {
        write_number(out, "baud", wiring->baud);
    }
    if (memcmp(wiring->faults, (uint8_t[PAWL_BUS_FAULTS]){0}, PAWL_BUS_FAULTS) != 0) {
        yaml_word(out, "faults");
        yaml_begin_mapping(out, true);
        for (unsigned fault = 0; fault < PAWL_BUS_FAULTS; fault++) {
            if (wiring->faults[fault]) {
                write_number(out, part_fault_names[fault], wiring->faults[fault]);
            }
        }
        yaml_duration(out, "for", wiring->fault_us);
        yaml_end_mapping(out);
    }
}

static void write_control(yaml_writer *out, const part *one, unsigned index)
{
    const pawl_control *control = control_at(one, index);
    bool has_begun = false;
    for (unsigned i = 0; i < one->messages->len; i++) {
        const pawl_message *each = &g_array_index(one->messages, pawl_message, i);
        if (each->kind != PAWL_STEP_SET_CONTROL || each->step.level != index) {
            continue;
        }
        if (!has_begun) {
            g_autofree char *name = control_name(control);
            yaml_word(out, "%s", name);
        }
        if (pawl_control_is_list(control)) {
            if (!has_begun) {
                yaml_begin_mapping(out, true);
            }
            yaml_word(out, "%" PRIu64, each->step.least_us);
        }
        has_begun = true;
        write_values(out, control, each->text);
    }
    if (has_begun && pawl_control_is_list(control)) {
        yaml_end_mapping(out);
    }
}

void record_part(yaml_writer *out, const part *one, const char *type)
{
    yaml_begin_mapping(out, true);
    yaml_word(out, "type");
    if (one->source) {
        yaml_string(out, type);
    } else {
        yaml_word(out, "%s", type);
    }
    write_wiring(out, one);
    for (unsigned i = 0; control_at(one, i); i++) {
        write_control(out, one, i);
    }
    yaml_end_mapping(out);
}

static void write_fault(yaml_writer *out, const pawl_step *step)
{
    yaml_pair(out, "fault", part_fault_names[step->level]);
    if (step->level != PAWL_BUS_STUCK) {
        write_number(out, "times", step->least_us);
    }
    if (step->level != PAWL_BUS_NAK) {
        yaml_duration(out, "for", step->most_us);
    } else if (step->most_us) {
        write_number(out, "byte", step->most_us);
    }
}

void record_part_input(yaml_writer *out, const part *owner, const input *one)
{
    if (one->kind == PAWL_STEP_FAULT) {
        write_fault(out, &one->step);
        return;
    }
    const pawl_control *control = control_at(owner, one->step.level);
    g_autofree char *name = control_name(control);
    yaml_pair(out, "control", name);
    if (pawl_control_is_list(control)) {
        write_number(out, "at", one->step.least_us);
    }
    yaml_word(out, "value");
    write_values(out, control, one->text);
}
