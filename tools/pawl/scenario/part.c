#include "part.h"

#include "scenario.h"

void part_clear(void *entry)
{
    part *one = entry;
    g_free(one->name);
    g_free(one->source);
    g_free(one->library);
    g_free(one->state);
    g_array_unref(one->messages);
}

part *scenario_part_at(const scenario *test, unsigned index)
{
    return &g_array_index(test->parts, part, index);
}

const part *scenario_part_named(const scenario *test, node *name)
{
    for (unsigned i = 0; i < test->parts->len; i++) {
        if (document_match(name, WORDS(scenario_part_at(test, i)->name)) == 0) {
            return scenario_part_at(test, i);
        }
    }
    return NULL;
}

/* A user's part may only be watching the pin. */
const part *scenario_part_on(const scenario *test, uint64_t pin)
{
    const part *found = NULL;
    for (unsigned i = 0; i < test->parts->len && pin < PAWL_PIN_COUNT; i++) {
        if (scenario_part_at(test, i)->pin == pin && (!found || found->source)) {
            found = scenario_part_at(test, i);
        }
    }
    return found;
}

const part *scenario_part_numbered(const scenario *test, uint64_t number)
{
    return number - 1 < test->parts->len ? scenario_part_at(test, (unsigned)number - 1) : NULL;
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
        const unsigned released = owner->has_resistor ? !owner->active_level : PAWL_LEVEL_FLOATING;
        *drive = (pawl_step){owner->pin, .level = is_pressed ? owner->active_level : released};
        return true;
    }
    *drive = entry->step;
    return entry->kind == PAWL_STEP_SET_PIN;
}

size_t parts_encode(const scenario *test, part_cursor *cursor, uint8_t reply[PAWL_REPLY_MAX])
{
    size_t size = 0;
    while (cursor->part < test->parts->len && size + PAWL_MESSAGE_MAX <= PAWL_REPLY_MAX) {
        const GArray *messages = scenario_part_at(test, cursor->part)->messages;
        size += pawl_message_encode(&g_array_index(messages, pawl_message, cursor->message++),
                                    reply + size);
        if (cursor->message == messages->len) {
            *cursor = (part_cursor){.part = cursor->part + 1};
        }
    }
    return size;
}
