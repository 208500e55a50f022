#include "measures.h"

#include <inttypes.h>

static void clear_measure(void *entry)
{
    g_free(((measure *)entry)->task);
    g_free(((measure *)entry)->place);
}

GArray *measures_new(void)
{
    GArray *measures = g_array_new(false, false, sizeof(measure));
    g_array_set_clear_func(measures, clear_measure);
    return measures;
}

static void note_place(measure *masked, const session *run, uint64_t address)
{
    g_autoptr(GArray) places = locations_new();
    image_locate(run->built, address, places);
    if (!masked->place && places->len) {
        const location *first = &g_array_index(places, location, 0);
        masked->place = g_strdup_printf("%s:%u", first->file, first->line);
    }
}

GArray *measures_of(const session *run)
{
    GArray *measures = measures_new();
    for (unsigned i = 0; i < run->post_mortem->len; i++) {
        const pawl_message *message = &g_array_index(run->post_mortem, pawl_message, i);
        if (message->kind != PAWL_MESSAGE_MEASURE) {
            continue;
        }
        const char *task = message->text.length ? message->text.bytes : NULL;
        measure *last = measures->len ? &g_array_index(measures, measure, measures->len - 1) : NULL;
        if (last && message->measure.kind == PAWL_MEASURE_UNMASK_FRAME) {
            note_place(last, run, message->measure.address);
        } else if (last && task && !g_strcmp0(last->task, task)) {
            last->value = MAX(last->value, message->measure.value); /* The next of a pool. */
        } else if (message->measure.kind < PAWL_MEASURE_UNMASK_FRAME) {
            const measure worst = {.kind = (pawl_measure_kind)message->measure.kind,
                                   .task = g_strdup(task),
                                   .value = message->measure.value};
            g_array_append_val(measures, worst);
        }
    }
    return measures;
}

static char *describe(pawl_measure_kind kind, uint64_t value, const char *task, const char *place)
{
    switch (kind) {
    case PAWL_MEASURE_LATENCY:
        return g_strdup_printf("%" PRIu64 " instructions from an interrupt to %s", value,
                               task ? task : "any task that it wakes");
    case PAWL_MEASURE_MASKED:
        return g_strdup_printf("%" PRIu64 " instructions with interrupts masked%s%s", value,
                               place ? ", up to " : "", place ? place : "");
    default:
        return g_strdup_printf("%" PRIu64 " bytes of stack", value);
    }
}

static char *describe_measure(const measure *worst)
{
    return describe(worst->kind, worst->value, worst->task, worst->place);
}

void measures_append(GString *text, const GArray *measures)
{
    for (unsigned i = 0; i < measures->len; i++) {
        g_autofree char *line = describe_measure(&g_array_index(measures, measure, i));
        g_string_append_printf(text, "\n      at most %s", line);
    }
}

static const measure *worst_under(const limit_entry *limit, const GArray *measures)
{
    const measure *worst = NULL;
    for (unsigned i = 0; i < measures->len; i++) {
        const measure *each = &g_array_index(measures, measure, i);
        if (each->kind == limit->kind && (!limit->task || !g_strcmp0(limit->task, each->task)) &&
            (!worst || each->value > worst->value)) {
            worst = each;
        }
    }
    return worst;
}

const limit_entry *measures_judge(const scenario *test, const GArray *measures, char **expected,
                                  char **seen)
{
    for (unsigned i = 0; measures->len && i < test->limits->len; i++) {
        const limit_entry *limit = &g_array_index(test->limits, limit_entry, i);
        const measure *worst = worst_under(limit, measures);
        /* A limit on something that never happened would pass for ever. */
        if (!worst || worst->value > limit->most) {
            g_autofree char *most = describe(limit->kind, limit->most, limit->task, NULL);
            *expected = g_strconcat("at most ", most, NULL);
            *seen = worst ? describe_measure(worst)
                          : g_strdup_printf("no interrupt woke %s", limit->task ? "it" : "a task");
            return limit;
        }
    }
    return NULL;
}
