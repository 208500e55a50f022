#include "lanes.h"

#include "base/text.h"
#include "scenario/control.h"
#include "timeline.h"
#include "traffic.h"

#include <pawl/harness/event.h>

#include <inttypes.h>

static guint hash_lane(const void *key)
{
    const lane *one = key;
    guint hash = (guint)one->subject * 16 + one->kind;
    for (size_t i = 0; i < one->task.length; i++) {
        hash = hash * 33 + (uint8_t)one->task.bytes[i];
    }
    return hash;
}

static gboolean is_same_lane(const void *first, const void *second)
{
    const lane *one = first;
    const lane *other = second;
    return one->kind == other->kind && one->subject == other->subject &&
           one->task.length == other->task.length &&
           (!one->task.length || !memcmp(one->task.bytes, other->task.bytes, one->task.length));
}

static void free_lane(void *entry)
{
    lane *one = entry;
    g_free((char *)one->task.bytes);
    g_free(one->name);
    g_free(one);
}

lanes lanes_new(void)
{
    return (lanes){g_ptr_array_new_with_free_func(free_lane),
                   g_hash_table_new(hash_lane, is_same_lane)};
}

void lanes_clear(lanes *sorted)
{
    g_hash_table_unref(sorted->known);
    g_ptr_array_unref(sorted->all);
}

static char *name_of_pin(const scenario *test, uint64_t pin, const char *suffix)
{
    const part *on_pin = scenario_part_on(test, pin);
    return on_pin ? g_strconcat(on_pin->name, suffix, NULL)
                  : g_strdup_printf("gpio%" PRIu64 "%s", pin, suffix);
}

static char *name_of_part(const lane *one, const scenario *test)
{
    const part *owner =
        scenario_part_numbered(test, one->subject >> (one->kind == LANE_CONTROL ? 8 : 0));
    const pawl_control *control =
        one->kind == LANE_CONTROL ? control_at(owner, (uint8_t)one->subject) : NULL;
    if (control) {
        g_autofree char *name = control_name(control);
        return g_strconcat(owner->name, " ", name, NULL);
    }
    const char *prefix = one->kind == LANE_PART_HEARS  ? "to "
                         : one->kind == LANE_PART_SAYS ? "from "
                                                       : "";
    return g_strconcat(prefix, owner ? owner->name : "no part", NULL);
}

static char *name_of(const lane *one, const scenario *test)
{
    static const char *const fixed[] = {[LANE_STEPS] = "steps",
                                        [LANE_SERIAL_OUT] = "serial out",
                                        [LANE_SERIAL_IN] = "serial in",
                                        [LANE_DEPTH] = "sleep depth",
                                        [LANE_MAIN] = "main"};
    switch (one->kind) {
    case LANE_PIN:
    case LANE_PWM:
        return name_of_pin(test, one->subject, one->kind == LANE_PWM ? " pwm" : "");
    case LANE_CONTROL ... LANE_PART_SAYS:
        return name_of_part(one, test);
    case LANE_HANDLER:
        return g_strdup_printf("irq %" PRIu64, one->subject);
    case LANE_THREAD: {
        g_autofree char *name = timeline_task_name(one->task, one->subject);
        return g_strconcat("thread ", name, NULL);
    }
    case LANE_TASK:
        return timeline_task_name(one->task, one->subject);
    default:
        return g_strdup(fixed[one->kind]);
    }
}

static const lane *find_or_add(lanes *sorted, const scenario *test, lane wanted)
{
    lane *found = g_hash_table_lookup(sorted->known, &wanted);
    if (!found) {
        g_autofree char *name = name_of(&wanted, test);
        found = g_memdup2(&wanted, sizeof wanted);
        found->task.bytes = g_memdup2(wanted.task.bytes, wanted.task.length);
        found->name = text_one_line(name);
        found->index = sorted->all->len;
        g_ptr_array_add(sorted->all, found);
        g_hash_table_add(sorted->known, found);
    }
    return found;
}

const lane *lanes_find(lanes *sorted, const scenario *test, const pawl_message *message)
{
    static const lane_kind of_event[] = {
        [PAWL_EVENT_TASK] = LANE_TASK,
        [PAWL_EVENT_IRQ] = LANE_HANDLER,
        [PAWL_EVENT_PIN] = LANE_PIN,
        [PAWL_EVENT_SERIAL_OUT] = LANE_SERIAL_OUT,
        [PAWL_EVENT_SERIAL_IN] = LANE_SERIAL_IN,
        [PAWL_EVENT_DEPTH] = LANE_DEPTH,
        [PAWL_EVENT_PWM] = LANE_PWM,
        [PAWL_EVENT_CONTROL] = LANE_CONTROL,
        [PAWL_EVENT_TRANSFER] = LANE_TRANSFER,
        [PAWL_EVENT_PART_HEARS] = LANE_PART_HEARS,
        [PAWL_EVENT_PART_SAYS] = LANE_PART_SAYS,
    };
    static const lane_kind of_busy[] = {[PAWL_BUSY_MAIN] = LANE_MAIN,
                                        [PAWL_BUSY_TASK] = LANE_TASK,
                                        [PAWL_BUSY_HANDLER] = LANE_HANDLER};
    const uint64_t kind = message->event.kind;
    lane wanted = {.kind = LANE_STEPS};
    if (message->kind == PAWL_MESSAGE_EVENT && kind < G_N_ELEMENTS(of_event)) {
        wanted.kind = of_event[kind];
    } else if (message->kind == PAWL_MESSAGE_BUSY && kind && kind < G_N_ELEMENTS(of_busy)) {
        wanted.kind = of_busy[kind];
    } else if (message->kind != PAWL_MESSAGE_STEP_BEGUN) {
        return NULL;
    }
    if (wanted.kind == LANE_PIN || wanted.kind == LANE_HANDLER || wanted.kind == LANE_TASK) {
        wanted.subject = message->event.subject;
        wanted.task = message->text;
    } else if (wanted.kind == LANE_PWM || wanted.kind == LANE_CONTROL) {
        wanted.subject =
            message->event.subject & (wanted.kind == LANE_PWM ? UINT8_MAX : UINT16_MAX);
    } else if (message->kind == PAWL_MESSAGE_EVENT && traffic_part(test, message)) {
        wanted.subject = traffic_part(test, message)->number;
    }
    if (wanted.kind == LANE_TASK && message->event.value & PAWL_RUN_IS_THREAD) {
        wanted.kind = LANE_THREAD;
    }
    /* main keeps the lane that it had before it became a thread. */
    const lane main_thread = {.kind = LANE_THREAD, .task = pawl_text_of("main")};
    if (is_same_lane(&wanted, &main_thread)) {
        wanted = (lane){.kind = LANE_MAIN};
    }
    return find_or_add(sorted, test, wanted);
}

const lane *lanes_of_pin(lanes *sorted, const scenario *test, unsigned pin)
{
    return find_or_add(sorted, test, (lane){.kind = LANE_PIN, .subject = pin});
}

const lane *lanes_look_up(const lanes *sorted, lane_kind kind, uint64_t subject)
{
    return g_hash_table_lookup(sorted->known, &(lane){.kind = kind, .subject = subject});
}

int lanes_compare(const void *first, const void *second)
{
    const lane *one = *(const lane *const *)first;
    const lane *other = *(const lane *const *)second;
    if (one->kind != other->kind) {
        return (int)one->kind - (int)other->kind;
    }
    return lane_has_runs(one) ? (int)one->index - (int)other->index
                              : (int)one->subject - (int)other->subject;
}
