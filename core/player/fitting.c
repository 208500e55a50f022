/* Fits the scenario's parts before the run. */
#include "fitting.h"

unsigned pawl_part_count;
pawl_fitting *pawl_fittings[PAWL_PARTS_MAX];

void *pawl_allocate(size_t size, bool is_bulky)
{
    void *memory = pawl_harness_allocate(size, is_bulky);
    if (!memory) {
        pawl_player_refuse(
            "this target has too little RAM for the scenario's parts and the storage; "
            "`sim`, `m33` and `pico2-model` have enough");
    }
    return memory;
}

pawl_fitting *pawl_fitting_at(uint64_t number)
{
    if (number - 1 >= pawl_part_count) {
        pawl_player_refuse("the client sent a malformed step");
    }
    return pawl_fittings[number - 1];
}

static const pawl_part_kind *find_kind(pawl_text name, pawl_text library)
{
    for (const pawl_part_kind *const *each = pawl_part_kinds; *each && !library.length; each++) {
        if (pawl_text_is(name, (*each)->name)) {
            return *each;
        }
    }
    const pawl_part_kind *kind = pawl_harness_find_kind(name, library);
    if (!kind) {
        pawl_player_refuse("the image lacks one of the scenario's parts; link that part's C file");
    }
    return kind;
}

static void fit(const pawl_message *message)
{
    const pawl_part_kind *kind = find_kind(message->text, message->file);
    pawl_fitting *fitting = pawl_allocate(sizeof *fitting, false);
    pawl_fittings[pawl_part_count++] = fitting;
    fitting->part.state = pawl_allocate(kind->size, false);
    fitting->part.services = &pawl_fitting_services;
    fitting->kind = kind;
    fitting->wiring = message->wiring;
    fitting->number = (uint8_t)pawl_part_count;
    __builtin_memcpy(fitting->name, message->code.bytes,
                     (size_t)pawl_min_us(message->code.length, sizeof fitting->name - 1));
    if (kind->bus == PAWL_ON_SERIAL) {
        fitting->terminal = pawl_allocate(sizeof(pawl_terminal), false);
    }
    pawl_part_initialise(kind, fitting->part.state);
}

static void give_memory(pawl_fitting *fitting)
{
    if (fitting->kind->memory_size && !fitting->part.memory) {
        fitting->part.memory = pawl_allocate(fitting->kind->memory_size(fitting->part.state), true);
    }
}

int32_t pawl_fitting_get(const pawl_fitting *fitting, const pawl_control *control, uint32_t index)
{
    return control->get ? control->get(&fitting->part, index)
                        : pawl_control_field(fitting->part.state, control)[index];
}

void pawl_fitting_set(pawl_fitting *fitting, const pawl_message *step)
{
    const pawl_control *control = &fitting->kind->controls[step->step.level];
    for (size_t i = 0; i < step->text.length / sizeof(int32_t); i++) {
        const uint32_t index = (uint32_t)(step->step.least_us + i);
        if (control->set) {
            give_memory(fitting); /* The fixed controls have come first. */
            control->set(&fitting->part, index, pawl_text_value(step->text, i));
        } else {
            pawl_control_field(fitting->part.state, control)[index] =
                pawl_text_value(step->text, i);
        }
    }
}

void pawl_parts_fetch(uint8_t reply[PAWL_REPLY_MAX])
{
    for (size_t size;
         (size = pawl_link_ask(&(pawl_message){.kind = PAWL_MESSAGE_WANT_PARTS}, reply));) {
        for (size_t position = 0; position < size;) {
            pawl_message message;
            const ptrdiff_t taken =
                pawl_message_decode(&message, reply + position, size - position);
            if (taken > 0 && message.kind == PAWL_MESSAGE_PART &&
                pawl_part_count < PAWL_PARTS_MAX) {
                fit(&message);
            } else if (taken > 0 && message.kind == PAWL_STEP_SET_CONTROL) {
                pawl_fitting_set(pawl_fitting_at(message.step.part), &message);
            } else {
                pawl_player_refuse("the client sent a malformed part");
            }
            position += (size_t)taken;
        }
    }
    PAWL_FOR_EACH_FITTING (fitting) {
        give_memory(fitting);
        for (unsigned i = 0; i < pawl_controls_count(fitting->kind); i++) {
            fitting->told[i] = pawl_fitting_get(fitting, &fitting->kind->controls[i], 0);
        }
    }
    pawl_bus_wires_start();
}
