#include "traffic.h"

#include "base/text.h"
#include "scenario/control.h"

#include <pawl/harness/event.h>
#include <pawl/io.h>

const part *traffic_part(const scenario *test, const pawl_message *event)
{
    const uint64_t subject = event->event.subject;
    switch (event->event.kind) {
    case PAWL_EVENT_CONTROL:
        return scenario_part_numbered(test, subject >> 8);
    case PAWL_EVENT_TRANSFER:
        return scenario_part_numbered(test, (pawl_transfer_summary){subject}.part);
    case PAWL_EVENT_PART_HEARS:
    case PAWL_EVENT_PART_SAYS:
        return scenario_part_numbered(test, subject);
    default:
        return NULL;
    }
}

static void append_bytes(GString *text, const char *verb, pawl_text kept, unsigned size)
{
    if (!size) {
        return;
    }
    g_string_append_printf(text, "%s%s", text->len ? ", " : "", verb);
    for (size_t i = 0; i < kept.length; i++) {
        g_string_append_printf(text, " %02X", (uint8_t)kept.bytes[i]);
    }
    if (kept.length < size) {
        g_string_append_printf(text, kept.length ? " ... (%u byte%s)" : " %u byte%s", size,
                               size == 1 ? "" : "s");
    }
}

static char *describe_transfer(const pawl_message *event)
{
    const pawl_transfer_summary summary = {event->event.subject};
    GString *text = g_string_new(NULL);
    if (!summary.part) {
        g_string_printf(text, "0x%02X", summary.address);
    }
    append_bytes(text, "write", event->texts[0], summary.sizes[0]);
    append_bytes(text, "read", event->texts[1], summary.sizes[1]);
    if (summary.result != PAWL_IO_OK) {
        g_string_append_printf(text, "%s%s", text->len ? ": " : "",
                               pawl_io_describe(summary.result));
    }
    return g_string_free(text, false);
}

static char *describe_control(const part *owner, const pawl_message *event)
{
    const pawl_control *control = control_at(owner, (uint8_t)event->event.subject);
    if (!control) {
        return g_strdup("an unknown control changes");
    }
    g_autofree char *name = control_name(control);
    g_autofree char *value = control_format(control, (int32_t)event->event.value);
    return g_strconcat(name, " ", value, NULL);
}

static char *describe_pwm(const pawl_message *event)
{
    g_autofree char *duty = control_format_ppm(event->event.value);
    g_autofree char *rate = control_format_millihertz(event->event.subject >> 8);
    return event->event.subject >> 8 ? g_strconcat(duty, " at ", rate, NULL) : g_strdup("no PWM");
}

static char *describe_tear(pawl_tear_shape shape, unsigned place)
{
    switch (shape) {
    case PAWL_TEAR_STOPS:
        return g_strdup_printf("it stops halfway through byte %u", place);
    case PAWL_TEAR_HALF_DONE:
        return g_strdup("every byte is half done");
    case PAWL_TEAR_END_DONE:
        return g_strdup_printf("it is done only from byte %u on", place);
    case PAWL_TEAR_LACKS_BIT:
        return g_strdup_printf("it is done but for one bit of byte %u", place);
    default:
        return g_strdup_printf(
            "it is done but for one bit of byte %u, and the same bit of the last that changes",
            place);
    }
}

char *traffic_describe_flash(const scenario *test, uint64_t subject, uint64_t place)
{
    const pawl_flash_summary job = {subject};
    const part *owner = scenario_part_numbered(test, job.part);
    g_autofree char *tear = job.shape ? describe_tear(job.shape, (unsigned)place) : NULL;
    return g_strdup_printf("the %s of %u byte%s at 0x%X in %s %s%s", job.erases ? "erase" : "write",
                           (unsigned)job.size, job.size == 1 ? "" : "s", (unsigned)job.offset,
                           owner ? owner->name : "storage", tear ? "is torn: " : "begins",
                           tear ?: "");
}

const char *traffic_describe_reset(uint64_t cause)
{
    return cause == PAWL_RESET_BY_POWER     ? "the power fails"
           : cause == PAWL_RESET_BY_PIN     ? "the chip is reset"
           : cause == PAWL_RESET_BY_REQUEST ? "the chip resets itself"
                                            : "the watchdog resets the chip";
}

char *traffic_describe(const scenario *test, const pawl_message *event)
{
    switch (event->event.kind) {
    case PAWL_EVENT_PWM:
        return describe_pwm(event);
    case PAWL_EVENT_CONTROL:
        return describe_control(traffic_part(test, event), event);
    case PAWL_EVENT_TRANSFER:
        return describe_transfer(event);
    case PAWL_EVENT_PART_HEARS:
    case PAWL_EVENT_PART_SAYS:
        return text_printable(&(char){(char)event->event.value}, 1, false);
    default:
        return NULL;
    }
}
