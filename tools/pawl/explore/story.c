#include "story.h"

#include "base/text.h"
#include "debuginfo/foreign.h"
#include "debuginfo/operands.h"
#include "report/post_mortem.h"
#include "report/timeline.h"
#include "report/traffic.h"
#include "story_filter.h"

#include <inttypes.h>
#include <pawl/harness/event.h>

typedef struct {
    const scenario *test;
    const search_job *job;
    const image *built;
    const variables *all;
    GHashTable *places;  /* From an address of code to the user's locations there. */
    bool tells_switches; /* The accesses of a kernel's switch, which are mostly beside the point. */
} teller;

static const GArray *locate(const teller *self, uint64_t code)
{
    GArray *found = g_hash_table_lookup(self->places, GSIZE_TO_POINTER(code));
    if (!found) {
        found = locations_new();
        image_locate(self->built, code, found);
        g_hash_table_insert(self->places, GSIZE_TO_POINTER(code), found);
    }
    return found;
}

static char *at_place(const char *file, unsigned line)
{
    g_autofree char *place = image_place(file, line);
    return g_strconcat(" at ", place, NULL);
}

static char *wait_place_of(const story_event *event)
{
    g_autofree char *file = text_path(event->file);
    return at_place(file, event->line);
}

static GArray *locate_all_frames(const teller *self, const story_event *event)
{
    GArray *frames = locations_new();
    for (size_t i = 0; i < JOB_FRAMES_MAX && event->frames[i]; i++) {
        image_locate_all(self->built, event->frames[i], frames);
    }
    return frames;
}

/* Null unless a thread of a foreign image's is inside its kernel. */
static char *foreign_place_of(const teller *self, const story_event *event)
{
    const bool waits = event->kind == STORY_SWITCH && event->while_waiting;
    if (!self->built->is_foreign || event->kind <= STORY_WRITE ||
        !(waits || self->built->kernel_folder)) {
        return NULL;
    }
    g_autoptr(GArray) frames = locate_all_frames(self, event);
    g_autofree char *handler = event->depth ? story_function_name(self->built, event->actor) : NULL;
    return foreign_describe_place(self->built, frames, handler ?: "main", !waits);
}

/* The innermost place in the user's code, or else in Pawl's. */
static char *place_of(const teller *self, const story_event *event, unsigned exact_line)
{
    char *of_thread = foreign_place_of(self, event);
    if (of_thread) {
        return of_thread;
    }
    g_autoptr(GArray) frames = locate_all_frames(self, event);
    if (post_mortem_is_in_executor(frames)) {
        return event->line ? wait_place_of(event) : g_strdup(" between tasks");
    }
    for (size_t i = 0; i < JOB_FRAMES_MAX && event->frames[i]; i++) {
        const GArray *found = locate(self, event->frames[i]);
        if (found->len) {
            const location *place = &g_array_index(found, location, 0);
            return at_place(place->file, exact_line ?: place->line);
        }
    }
    g_autoptr(GArray) own = locations_new();
    image_locate_all(self->built, event->frames[0], own);
    return own->len ? at_place(g_array_index(own, location, 0).file,
                               g_array_index(own, location, 0).line)
                    : g_strdup("");
}

char *story_function_name(const image *built, uint64_t code)
{
    g_autoptr(GArray) found = locations_new();
    if (code) {
        (built->is_foreign ? image_locate_all : image_locate)(built, code, found);
    }
    return found->len ? g_strdup(g_array_index(found, location, found->len - 1).function) : NULL;
}

static char *handler_named(const teller *self, uint64_t function)
{
    g_autofree char *name = story_function_name(self->built, function);
    return name ? g_strdup_printf("`%s`", name) : g_strdup("Pawl's handler");
}

static char *task_named(const story_task *task)
{
    const pawl_text text = {task->name, strnlen(task->name, sizeof task->name)};
    g_autofree char *name = timeline_task_name(text, task->instance);
    return g_strdup_printf("`%s`", name);
}

static char *actor_named(const teller *self, const story_event *event)
{
    return *event->task.name ? task_named(&event->task)
           : event->depth    ? handler_named(self, event->actor)
                             : g_strdup("`main`");
}

/* A thread's stack is a static variable too, which is no use to name. */
static variable_part part_touched(const variables *all, const story_event *event)
{
    return variables_find(all, event->memory == STORY_STATIC ? event->subject : 0, event->size);
}

/* For bytes that are less than a variable, and are not one field of it. */
static char *part_named(const variables *all, const story_event *event, const variable_part *piece)
{
    if (piece->bit_fields) {
        return g_strdup_printf("the bits of `%s` that hold %s", piece->name, piece->bit_fields);
    }
    g_auto(variable_part) first = variables_find(all, event->subject, 1);
    g_auto(variable_part) last = variables_find(all, event->subject + event->size - 1, 1);
    if (last.name && !g_str_equal(first.name, last.name)) {
        return g_strdup_printf("`%s` to `%s`", first.name, last.name);
    }
    if (piece->size == sizeof(uint64_t) && event->size == sizeof(uint32_t)) {
        return g_strdup_printf("the %s half of `%s`", piece->offset ? "high" : "low", piece->name);
    }
    return g_strdup_printf("a part of `%s`", piece->name);
}

static char *subject_named(const variables *all, const story_event *event,
                           const variable_part *piece)
{
    if (piece->name) {
        return event->size >= piece->size ? g_strdup_printf("`%s`", piece->name)
                                          : part_named(all, event, piece);
    }
    static const char *const kinds[] = {[STORY_STATIC] = "memory",
                                        [STORY_STACK] = "a local",
                                        [STORY_HEAP] = "the heap",
                                        [STORY_REGISTER] = "the register"};
    return g_strdup_printf("%s (0x%" PRIx64 ")", kinds[event->memory], event->subject);
}

static char *value_shown(const teller *self, const story_event *event, const variable_part *piece)
{
    if (event->size > sizeof event->value) {
        return g_strdup("");
    }
    const unsigned unused_bits = 64 - 8 * (unsigned)event->size;
    const union {
        uint64_t bits;
        float single;
        double whole;
    } number = {event->value};
    g_auto(variable_part) pointed = variables_find(self->all, event->value, 0);
    const char *pointee = pointed.name;
    if (piece->shown == SHOWN_POINTER && (pointee || !event->value)) {
        return g_strdup_printf(" = %s%s", pointee ? "&" : "NULL", pointee ? pointee : "");
    }
    if (piece->shown == SHOWN_SIGNED) {
        return g_strdup_printf(" = %" PRId64,
                               (int64_t)(event->value << unused_bits) >> unused_bits);
    }
    if (piece->shown == SHOWN_FLOAT) {
        return g_strdup_printf(" = %g", unused_bits ? number.single : number.whole);
    }
    const bool is_decimal = event->value < (piece->shown == SHOWN_UNSIGNED ? 1000000 : 10);
    return g_strdup_printf(is_decimal ? " = %" PRIu64 : " = 0x%" PRIx64, event->value);
}

static char *subject_with_value(const teller *self, const story_event *event)
{
    g_auto(variable_part) piece = part_touched(self->all, event);
    g_autofree char *subject = subject_named(self->all, event, &piece);
    g_autofree char *value = value_shown(self, event, &piece);
    return g_strconcat(subject, value, NULL);
}

/* One instruction may move two variables of a word each. Null for any other access. */
static char *pair_with_values(const teller *self, const story_event *event)
{
    if (event->size != sizeof(uint64_t)) {
        return NULL;
    }
    story_event low = *event, high = *event;
    low.size = high.size = sizeof(uint32_t);
    low.value = (uint32_t)event->value;
    high.value = event->value >> 32;
    high.subject += low.size;
    g_auto(variable_part) first = part_touched(self->all, &low);
    g_auto(variable_part) second = part_touched(self->all, &high);
    if (!first.name || !second.name || first.size != low.size || second.size != high.size) {
        return NULL;
    }
    g_autofree char *one = subject_with_value(self, &low), *other = subject_with_value(self, &high);
    return g_strdup_printf("%s and %s", one, other);
}

static char *describe_access(const teller *self, const story_event *event, const char *actor)
{
    g_auto(variable_part) piece = part_touched(self->all, event);
    g_autofree char *place = place_of(
        self, event,
        operand_line(self->built, event->frames[0], piece.name, event->kind == STORY_WRITE));
    g_autofree char *what = pair_with_values(self, event) ?: subject_with_value(self, event);
    return g_strdup_printf("%s %s %s%s", actor, event->kind == STORY_READ ? "read" : "wrote", what,
                           place);
}

static char *describe_switch(const story_event *event, const char *actor, const char *place)
{
    g_autofree char *successor = task_named(&event->successor);
    if (!*event->task.name) {
        return g_strdup_printf("%s wakes", successor);
    }
    if (!event->while_waiting) {
        return g_strdup_printf("%s preempts %s%s", successor, actor, place);
    }
    g_autofree char *sequel =
        *event->successor.name ? g_strdup_printf(", and %s runs", successor) : g_strdup("");
    return event->value ? g_strdup_printf("%s ends%s", actor, sequel)
                        : g_strdup_printf("%s waits%s%s", actor, place, sequel);
}

static char *describe_cut(const story_event *event, const char *actor)
{
    g_autofree char *place = wait_place_of(event);
    switch (event->value) {
    case PAWL_ENDING_TIMEOUT:
        return g_strdup_printf("the wait of %s%s times out", actor, place);
    case PAWL_ENDING_ABORT:
        return g_strdup_printf("%s is aborted, and its wait%s is cancelled", actor, place);
    default:
        return g_strdup_printf("the wait of %s%s is cancelled, as its select is over", actor,
                               place);
    }
}

static char *describe_fault(const teller *self, const story_event *event)
{
    const part *culprit = scenario_part_numbered(self->test, event->subject);
    const char *deed = event->value == PAWL_BUS_NAK       ? "does not acknowledge"
                       : event->value == PAWL_BUS_STRETCH ? "stretches the clock of"
                                                          : "holds its data line low during";
    return g_strdup_printf("%s %s the transfer that begins", culprit ? culprit->name : "a part",
                           deed);
}

static const char *const arrivals[] = {
    [STORY_STIMULUS] = "the next stimulus arrives",
    [STORY_ALARM] = "the alarm rings",
    [STORY_TICK] = "SysTick ticks",
    [STORY_DEVICE] = "a peripheral or a part acts",
};

static char *sentence_for(const teller *self, const story_event *event)
{
    g_autofree char *actor = actor_named(self, event);
    g_autofree char *place = place_of(self, event, 0);
    const char *doing = event->while_waiting ? "waits" : "is";
    g_autofree char *other = NULL;
    switch (event->kind) {
    case STORY_READ:
    case STORY_WRITE:
        return describe_access(self, event, actor);
    case STORY_HANDLER:
        other = handler_named(self, event->subject);
        return g_strdup_printf("%s interrupts %s%s", other, actor, place);
    case STORY_HARDWARE:
        other = handler_named(self, event->subject);
        return g_strdup_printf("the hardware steps in %s while %s %s%s", other, actor, doing,
                               place);
    case STORY_FIRING:
        return g_strdup_printf("line %" PRIu64 " is pended while %s %s%s", event->subject, actor,
                               doing, place);
    case STORY_SWITCH:
        return describe_switch(event, actor, place);
    case STORY_STALL:
        other = text_duration(event->subject);
        return g_strdup_printf("%s passes and %s while %s is%s", other, arrivals[event->value],
                               actor, place);
    case STORY_DELAY:
        other = text_duration(event->subject);
        return g_strdup_printf("%s passes while %s %s%s", other, actor, doing, place);
    case STORY_LAG:
        other = text_duration(event->subject);
        return g_strdup_printf("%s passes before %s reads the clock again%s", other, actor, place);
    case STORY_PROCEED:
        other = text_duration(self->job->progress.grounds.loose_due_us);
        return g_strdup_printf("the stimulus that is due at %s arrives while %s %s%s", other, actor,
                               doing, place);
    case STORY_RANGE:
        other = text_duration(event->value);
        return g_strdup_printf("the range of delays ends after %s, while %s %s%s", other, actor,
                               doing, place);
    case STORY_TEAR:
        return traffic_describe_flash(self->test, event->subject, event->value);
    case STORY_WORK:
        other = text_duration(event->subject);
        return g_strdup_printf("%s is busy for %s%s", actor, other, place);
    case STORY_RESTART:
        return g_strdup_printf("%s while %s %s%s", traffic_describe_reset(event->value), actor,
                               doing, place);
    case STORY_FAULT:
        return describe_fault(self, event);
    case STORY_DRIFT:
        return g_strconcat(event->value ? "the scenario is over, and " : "",
                           "from now on each sleep ends a little late, as on a chip", NULL);
    case STORY_PHASE:
        other = text_duration((uint64_t)ABS((int64_t)event->value));
        return g_strdup_printf("the edges of %s begin %s %s, and keep their rate",
                               scenario_part_numbered(self->test, event->subject)->name, other,
                               (int64_t)event->value < 0 ? "sooner" : "later");
    case STORY_PACE:
        other = text_duration(event->subject);
        return g_strdup_printf("%s computes for %s%s", actor, other, place);
    case STORY_WRAP:
        return g_strdup_printf("%s reads the clock%s, %s", actor, place,
                               event->value ? "which has wrapped" : "just before it wraps");
    case STORY_CUT:
        return describe_cut(event, actor);
    default:
        return g_strdup_printf("%s chose %" PRIu64 " of 0 to %" PRIu64 "%s", actor, event->value,
                               event->subject - 1, place);
    }
}

static void add_line(const teller *self, finding *found, story_line line, uint64_t *time_us)
{
    GPtrArray *sentences = found->story;
    if (line.repeats) {
        g_ptr_array_add(sentences, g_strdup_printf("... the same %u more time%s", line.repeats,
                                                   line.repeats == 1 ? "" : "s"));
        return;
    }
    if (!line.event) {
        if (!sentences->len || !g_str_has_prefix(sentences->pdata[sentences->len - 1], "...")) {
            g_ptr_array_add(sentences, g_strdup("..."));
        }
        return;
    }
    if (line.event->time_us != *time_us) {
        *time_us = line.event->time_us;
        g_autofree char *time = text_duration(*time_us);
        g_ptr_array_add(sentences, g_strdup_printf("At %s:", time));
    }
    g_autofree char *sentence = sentence_for(self, line.event);
    g_ptr_array_add(sentences, g_strdup_printf("%*s%s", 2 * (int)line.event->depth, "", sentence));
    g_array_set_size(found->marks, sentences->len);
    g_array_index(found->marks, bool, sentences->len - 1) = line.is_interruption;
}

static bool is_users(const story_event *event, void *context)
{
    const teller *self = context;
    if (event->kind == STORY_HANDLER) {
        return locate(self, event->subject)->len;
    }
    g_auto(variable_part) piece = part_touched(self->all, event);
    return !piece.is_pawls && !event->is_pawls && (self->tells_switches || !event->is_of_switch) &&
           locate(self, event->frames[0])->len;
}

static bool has_switches(const search_job *job)
{
    for (size_t i = 0; i < job->progress.story_length; i++) {
        if (job->story[i].kind == STORY_SWITCH) {
            return true;
        }
    }
    return false;
}

void story_tell(const scenario *test, const search_job *job, const image *built,
                const variables *all, uint64_t end_us, finding *found)
{
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    teller self = {test, job, built, all, places, !has_switches(job)};
    bool lacks_race;
    g_autoptr(GArray) lines = story_filter_select(job, end_us, is_users, &self, &lacks_race);
    if (lacks_race && !self.tells_switches) {
        self.tells_switches = true;
        g_array_unref(lines);
        lines = story_filter_select(job, end_us, is_users, &self, &lacks_race);
    }
    uint64_t time_us = JOB_UNBOUNDED;
    for (unsigned i = 0; i < lines->len; i++) {
        add_line(&self, found, g_array_index(lines, story_line, i), &time_us);
    }
}

char *story_last_subject(const search_job *job, const variables *all, variable_part *piece)
{
    const story_event *event = &job->story[MAX(job->progress.story_length, 1) - 1];
    *piece = part_touched(all, event);
    return subject_named(all, event, piece);
}
