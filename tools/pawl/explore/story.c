#include "story.h"

#include "base/text.h"
#include "debuginfo/operands.h"
#include "report/timeline.h"
#include "story_filter.h"

#include <inttypes.h>

typedef struct {
    const search_job *job;
    const image *built;
    const variables *all;
    GHashTable *places; /* From an address of code to the user's locations there. */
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

/* The innermost place in the user's code, or else in Pawl's. */
static char *place_of(const teller *self, const story_event *event, unsigned exact_line)
{
    for (size_t i = 0; i < JOB_FRAMES_MAX && event->frames[i]; i++) {
        const GArray *found = locate(self, event->frames[i]);
        if (found->len) {
            const location *place = &g_array_index(found, location, 0);
            return g_strdup_printf(" at %s:%u", place->file, exact_line ?: place->line);
        }
    }
    g_autoptr(GArray) own = locations_new();
    image_locate_all(self->built, event->frames[0], own);
    return own->len ? g_strdup_printf(" at %s:%u", g_array_index(own, location, 0).file,
                                      g_array_index(own, location, 0).line)
                    : g_strdup("");
}

static char *handler_named(const teller *self, uint64_t function)
{
    const GArray *found = locate(self, function);
    const char *name = found->len ? g_array_index(found, location, found->len - 1).function : NULL;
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

static char *subject_named(const story_event *event, const variable_part *piece)
{
    if (piece->name && event->size >= piece->size) {
        return g_strdup_printf("`%s`", piece->name);
    }
    if (piece->name && piece->size == sizeof(uint64_t) && event->size == sizeof(uint32_t)) {
        return g_strdup_printf("the %s half of `%s`", piece->offset ? "high" : "low", piece->name);
    }
    if (piece->name) {
        return g_strdup_printf("bytes %" PRIu64 " to %" PRIu64 " of `%s`", piece->offset,
                               piece->offset + event->size - 1, piece->name);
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
    g_autofree char *pointee = variables_find(self->all, event->value, 1).name;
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

static char *describe_access(const teller *self, const story_event *event, const char *actor)
{
    g_auto(variable_part) piece = part_touched(self->all, event);
    g_autofree char *place = place_of(
        self, event,
        operand_line(self->built, event->frames[0], piece.name, event->kind == STORY_WRITE));
    g_autofree char *subject = subject_named(event, &piece);
    g_autofree char *value = value_shown(self, event, &piece);
    return g_strdup_printf("%s %s %s%s%s", actor, event->kind == STORY_READ ? "read" : "wrote",
                           subject, value, place);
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
        return g_strdup_printf("%s passes and %s while %s is%s", other,
                               event->value ? "the alarm rings" : "the next stimulus arrives",
                               actor, place);
    case STORY_DELAY:
        other = text_duration(event->subject);
        return g_strdup_printf("%s passes while %s is%s", other, actor, place);
    default:
        return g_strdup_printf("%s chose %" PRIu64 " of 0 to %" PRIu64 "%s", actor, event->value,
                               event->subject - 1, place);
    }
}

/* Null stands for what is left out. */
static void add_sentence(const teller *self, GPtrArray *sentences, const story_event *event)
{
    if (event) {
        g_autofree char *sentence = sentence_for(self, event);
        g_ptr_array_add(sentences, g_strdup_printf("%*s%s", 2 * (int)event->depth, "", sentence));
    } else if (!sentences->len || !g_str_equal(sentences->pdata[sentences->len - 1], "...")) {
        g_ptr_array_add(sentences, g_strdup("..."));
    }
}

static bool is_users(const story_event *event, void *self)
{
    return locate(self, event->kind == STORY_HANDLER ? event->subject : event->frames[0])->len;
}

void story_tell(const search_job *job, const image *built, const variables *all,
                GPtrArray *sentences)
{
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    teller self = {job, built, all, places};
    g_autoptr(GPtrArray) kept = story_filter_select(job, is_users, &self);
    for (unsigned i = 0; i < kept->len; i++) {
        add_sentence(&self, sentences, kept->pdata[i]);
    }
}

char *story_last_subject(const search_job *job, const variables *all, variable_part *piece)
{
    const story_event *event = &job->story[MAX(job->progress.story_length, 1) - 1];
    *piece = part_touched(all, event);
    return subject_named(event, piece);
}
