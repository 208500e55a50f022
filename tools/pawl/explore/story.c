#include "story.h"

#include "../text.h"
#include "../timeline.h"
#include "plot.h"

#include <inttypes.h>

typedef struct {
    const pawl_job *job;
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
static char *place_of(const teller *self, const pawl_told *told)
{
    for (size_t i = 0; i < PAWL_JOB_FRAMES_MAX && told->frames[i]; i++) {
        const GArray *found = locate(self, told->frames[i]);
        if (found->len) {
            const location *place = &g_array_index(found, location, 0);
            return g_strdup_printf(" at %s:%u", place->file, place->line);
        }
    }
    g_autoptr(GArray) own = locations_new();
    image_locate_all(self->built, told->frames[0], own);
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

static char *task_named(const pawl_told_task *task)
{
    const pawl_text text = {task->name, strnlen(task->name, sizeof task->name)};
    g_autofree char *name = timeline_task_name(text, task->instance);
    return g_strdup_printf("`%s`", name);
}

static char *actor_named(const teller *self, const pawl_told *told)
{
    return *told->task.name ? task_named(&told->task)
           : told->depth    ? handler_named(self, told->actor)
                            : g_strdup("`main`");
}

static bool is_within(pawl_job_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

static char *subject_named(const pawl_job *job, const pawl_told *told, const variable_part *piece)
{
    if (piece->name && told->size >= piece->size) {
        return g_strdup_printf("`%s`", piece->name);
    }
    if (piece->name && piece->size == sizeof(uint64_t) && told->size == sizeof(uint32_t)) {
        return g_strdup_printf("the %s half of `%s`", piece->offset ? "high" : "low", piece->name);
    }
    if (piece->name) {
        return g_strdup_printf("bytes %" PRIu64 " to %" PRIu64 " of `%s`", piece->offset,
                               piece->offset + told->size - 1, piece->name);
    }
    const bool is_local = is_within(job->news.stack, told->subject) ||
                          is_within(job->news.thread_stacks, told->subject);
    const char *kind = is_within(job->news.heap, told->subject) ? "the heap"
                       : is_local                               ? "a local"
                                                                : "the register";
    return g_strdup_printf("%s (0x%" PRIx64 ")", kind, told->subject);
}

static char *value_shown(const teller *self, const pawl_told *told, const variable_part *piece)
{
    if (told->size > sizeof told->value) {
        return g_strdup("");
    }
    const unsigned unused_bits = 64 - 8 * (unsigned)told->size;
    const union {
        uint64_t bits;
        float single;
        double whole;
    } number = {told->value};
    g_autofree char *pointee = variables_find(self->all, told->value, 1).name;
    if (piece->shown == SHOWN_POINTER && (pointee || !told->value)) {
        return g_strdup_printf(" = %s%s", pointee ? "&" : "NULL", pointee ? pointee : "");
    }
    if (piece->shown == SHOWN_SIGNED) {
        return g_strdup_printf(" = %" PRId64, (int64_t)(told->value << unused_bits) >> unused_bits);
    }
    if (piece->shown == SHOWN_FLOAT) {
        return g_strdup_printf(" = %g", unused_bits ? number.single : number.whole);
    }
    const bool is_decimal = told->value < (piece->shown == SHOWN_UNSIGNED ? 1000000 : 10);
    return g_strdup_printf(is_decimal ? " = %" PRIu64 : " = 0x%" PRIx64, told->value);
}

static char *access_told(const teller *self, const pawl_told *told, const char *actor,
                         const char *place)
{
    g_auto(variable_part) piece = variables_find(self->all, told->subject, told->size);
    g_autofree char *subject = subject_named(self->job, told, &piece);
    g_autofree char *value = value_shown(self, told, &piece);
    return g_strdup_printf("%s %s %s%s%s", actor, told->kind == PAWL_TOLD_READ ? "read" : "wrote",
                           subject, value, place);
}

static char *switch_told(const pawl_told *told, const char *actor, const char *place)
{
    g_autofree char *successor = task_named(&told->successor);
    if (!*told->task.name) {
        return g_strdup_printf("%s wakes", successor);
    }
    if (!told->while_waiting) {
        return g_strdup_printf("%s preempts %s%s", successor, actor, place);
    }
    g_autofree char *sequel =
        *told->successor.name ? g_strdup_printf(", and %s runs", successor) : g_strdup("");
    return told->value ? g_strdup_printf("%s ends%s", actor, sequel)
                       : g_strdup_printf("%s waits%s%s", actor, place, sequel);
}

static char *sentence_for(const teller *self, const pawl_told *told)
{
    g_autofree char *actor = actor_named(self, told);
    g_autofree char *place = place_of(self, told);
    const char *doing = told->while_waiting ? "waits" : "is";
    g_autofree char *other = NULL;
    switch (told->kind) {
    case PAWL_TOLD_READ:
    case PAWL_TOLD_WRITE:
        return access_told(self, told, actor, place);
    case PAWL_TOLD_HANDLER:
        other = handler_named(self, told->subject);
        return g_strdup_printf("%s interrupts %s%s", other, actor, place);
    case PAWL_TOLD_HARDWARE:
        other = handler_named(self, told->subject);
        return g_strdup_printf("the hardware steps in %s while %s %s%s", other, actor, doing,
                               place);
    case PAWL_TOLD_FIRING:
        return g_strdup_printf("line %" PRIu64 " is pended while %s %s%s", told->subject, actor,
                               doing, place);
    case PAWL_TOLD_SWITCH:
        return switch_told(told, actor, place);
    case PAWL_TOLD_STALL:
        other = text_duration(told->subject);
        return g_strdup_printf("%s passes and %s while %s is%s", other,
                               told->value ? "the alarm rings" : "the next stimulus arrives", actor,
                               place);
    case PAWL_TOLD_DELAY:
        other = text_duration(told->subject);
        return g_strdup_printf("%s passes while %s is%s", other, actor, place);
    default:
        return g_strdup_printf("%s chose %" PRIu64 " of 0 to %" PRIu64 "%s", actor, told->value,
                               told->subject - 1, place);
    }
}

/* Null stands for what is left out. */
static void add_sentence(const teller *self, GPtrArray *sentences, const pawl_told *told)
{
    if (told) {
        g_autofree char *sentence = sentence_for(self, told);
        g_ptr_array_add(sentences, g_strdup_printf("%*s%s", 2 * (int)told->depth, "", sentence));
    } else if (!sentences->len || !g_str_equal(sentences->pdata[sentences->len - 1], "...")) {
        g_ptr_array_add(sentences, g_strdup("..."));
    }
}

static bool is_users(const pawl_told *told, void *self)
{
    return locate(self, told->frames[0])->len;
}

void story_tell(const pawl_job *job, const image *built, const variables *all, GPtrArray *sentences)
{
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    teller self = {job, built, all, places};
    g_autoptr(GPtrArray) kept = plot_select(job, is_users, &self);
    for (unsigned i = 0; i < kept->len; i++) {
        add_sentence(&self, sentences, kept->pdata[i]);
    }
}

char *story_last_subject(const pawl_job *job, const variables *all)
{
    const pawl_told *told = &job->story[MAX(job->news.story_length, 1) - 1];
    g_auto(variable_part) piece = variables_find(all, told->subject, told->size);
    return subject_named(job, told, &piece);
}
