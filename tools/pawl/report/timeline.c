#include "timeline.h"

#include "base/text.h"
#include "traffic.h"

#include <pawl/harness/event.h>

#include <inttypes.h>

enum { SERIAL_LINE_MAX = 200 };

timeline timeline_new(void)
{
    return (timeline){.lines = g_string_new(NULL), .serial = g_string_new(NULL)};
}

void timeline_clear(timeline *story)
{
    g_string_free(story->lines, true);
    g_string_free(story->serial, true);
}

char *timeline_pin_name(const scenario *test, uint64_t pin)
{
    const part *on_pin = scenario_part_on(test, pin);
    return on_pin ? g_strdup_printf("pin %" PRIu64 " (%s)", pin, on_pin->name)
                  : g_strdup_printf("pin %" PRIu64, pin);
}

char *timeline_task_name(pawl_text name, uint64_t instance)
{
    return instance ? g_strdup_printf("%.*s#%" PRIu64, (int)name.length, name.bytes, instance)
                    : g_strndup(name.bytes, name.length);
}

char *timeline_task_title(const pawl_message *task)
{
    g_autofree char *name = timeline_task_name(task->text, task->task.instance);
    return g_strconcat(task->task.is_thread ? "thread " : "task ", name, NULL);
}

static void append_line(timeline *story, uint64_t time_us, const char *lane, const char *text)
{
    g_string_append_printf(story->lines, "  %8" PRIu64 ".%03" PRIu64 " ms  %-6s  %s\n",
                           time_us / 1000, time_us % 1000, lane, text);
}

void timeline_finish(timeline *story)
{
    if (story->serial->len) {
        g_autofree char *quoted = text_quoted(story->serial->str, story->serial->len);
        g_autofree char *text =
            story->speaker ? g_strdup_printf("%s %s %s", story->is_from_part ? "from" : "to",
                                             story->speaker->name, quoted)
                           : NULL;
        append_line(story, story->serial_time_us, text ? "uart" : "serial", text ?: quoted);
        g_string_truncate(story->serial, 0);
    }
}

void timeline_add_line(timeline *story, uint64_t time_us, const char *lane, const char *text)
{
    timeline_finish(story);
    append_line(story, time_us, lane, text);
}

static void add_byte(timeline *story, const part *speaker, bool is_from_part, uint64_t time_us,
                     char byte)
{
    if (speaker != story->speaker || is_from_part != story->is_from_part) {
        timeline_finish(story);
    }
    story->speaker = speaker;
    story->is_from_part = is_from_part;
    story->serial_time_us = time_us;
    g_string_append_c(story->serial, byte);
    if (byte == '\n' || story->serial->len == SERIAL_LINE_MAX) {
        timeline_finish(story);
    }
}

static char *about_part(const part *owner, char *words)
{
    g_autofree char *taken = words;
    return owner ? g_strconcat(owner->name, ": ", taken, NULL) : g_steal_pointer(&taken);
}

static void add_output(timeline *story, const session *run, const pawl_message *event)
{
    g_autoptr(GString) bytes =
        serial_log_read(&run->serial, event->event.subject, MIN(event->event.value, PAWL_TEXT_MAX));
    for (size_t i = 0; i < bytes->len; i++) {
        add_byte(story, NULL, false, event->event.time_us, bytes->str[i]);
    }
}

void timeline_add_event(timeline *story, const session *run, const pawl_message *event)
{
    g_autofree char *text = NULL;
    const char *lane = NULL;
    const part *owner = traffic_part(run->test, event);
    switch ((pawl_event_kind)event->event.kind) {
    case PAWL_EVENT_TASK: {
        g_autofree char *name = timeline_task_name(event->text, event->event.subject);
        lane = event->event.value & PAWL_RUN_IS_THREAD ? "thread" : "task";
        text = g_strconcat(name, event->event.value & PAWL_RUN_IS_RESUMED ? " resumes" : "", NULL);
        break;
    }
    case PAWL_EVENT_IRQ:
        lane = "irq";
        text = g_strdup_printf("line %" PRIu64, event->event.subject);
        break;
    case PAWL_EVENT_PIN: {
        g_autofree char *pin = timeline_pin_name(run->test, event->event.subject);
        lane = "gpio";
        text = story->is_in_reset
                   ? NULL
                   : g_strdup_printf("%s goes %s", pin, event->event.value ? "high" : "low");
        break;
    }
    case PAWL_EVENT_SERIAL_IN:
        lane = "input";
        text = g_strdup_printf("%" PRIu64 " byte%s", event->event.value,
                               event->event.value == 1 ? "" : "s");
        break;
    case PAWL_EVENT_DEPTH:
        lane = "sleep";
        text = event->event.value == PAWL_ANY_DEPTH
                   ? g_strdup("at any depth")
                   : g_strdup_printf("at depth %" PRIu64, event->event.value);
        break;
    case PAWL_EVENT_PWM: {
        g_autofree char *pin = timeline_pin_name(run->test, (uint8_t)event->event.subject);
        g_autofree char *pwm = traffic_describe(run->test, event);
        lane = "pwm";
        text = g_strconcat(pin, ": ", pwm, NULL);
        break;
    }
    case PAWL_EVENT_CONTROL:
        lane = "part";
        text = about_part(owner, traffic_describe(run->test, event));
        break;
    case PAWL_EVENT_TRANSFER:
        lane = (pawl_transfer_summary){event->event.subject}.address ? "i2c" : "spi";
        text = about_part(owner, traffic_describe(run->test, event));
        break;
    case PAWL_EVENT_PART_HEARS:
    case PAWL_EVENT_PART_SAYS:
        add_byte(story, owner, event->event.kind == PAWL_EVENT_PART_SAYS, event->event.time_us,
                 (char)event->event.value);
        break;
    case PAWL_EVENT_FLASH:
        lane = "flash";
        text = traffic_describe_flash(run->test, event->event.subject, event->event.value);
        break;
    case PAWL_EVENT_RESET:
    case PAWL_EVENT_RESTART:
        story->is_in_reset = event->event.kind == PAWL_EVENT_RESET;
        lane = "reset";
        text = story->is_in_reset ? g_strconcat(traffic_describe_reset(event->event.value),
                                                ", and all pins are let go", NULL)
                                  : g_strdup("the firmware starts again");
        break;
    case PAWL_EVENT_SERIAL_OUT:
        add_output(story, run, event);
        break;
    }
    if (text) {
        timeline_add_line(story, event->event.time_us, lane, text);
    }
}
