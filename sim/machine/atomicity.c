#include "atomicity.h"

#include "backtrace.h"
#include "conflicts.h"
#include "kernel.h"
#include "machine.h"
#include "machine/exceptions.h"
#include "machine/image.h"
#include "machine/state.h"
#include "support/process.h"
#include "tasks.h"

#include <glib.h>

enum { PATCH_BYTES = 4, HISTORY_SLOTS = 1 << 20, DEPTH_MAX = 64 };

/* A context's last access to a byte, and the distinct ones of preempting contexts since. A history
   is named by a digest, which does not depend on the order of the latter. */
typedef struct {
    uint64_t name;
    uint64_t before; /* The history without `access`; 0 if that is the context's own. */
    job_access access;
} history;

/* The names of the histories of some bytes. */
typedef struct {
    uint64_t names[PATCH_BYTES];
    uint32_t address;
} patch;

/* A thread, or the handlers at one depth. */
typedef struct {
    uint32_t name;
    GHashTable *by_address;
    GPtrArray *patches;
    uint64_t is_preempted;
} context;

static struct {
    triple_listener *listener;
    history *histories;
    size_t history_count;
    context *handlers[DEPTH_MAX];
    GPtrArray *threads;
} watch;

void atomicity_start(triple_listener *listener)
{
    watch.listener = listener;
    watch.histories = process_reserve(HISTORY_SLOTS * sizeof(history));
    watch.threads = g_ptr_array_new();
}

/* ---- Histories ---- */

static history *history_named(uint64_t name)
{
    size_t slot = name % HISTORY_SLOTS;
    while (watch.histories[slot].name && watch.histories[slot].name != name) {
        slot = (slot + 1) % HISTORY_SLOTS;
    }
    return &watch.histories[slot];
}

static uint64_t extend(uint64_t before, job_access access)
{
    const uint64_t name = before + hash_word((uint64_t)access.code << 4 | access.clears << 3 |
                                             access.is_first << 2 | access.is_write << 1 | !before);
    history *entry = history_named(name);
    if (!entry->name) {
        if (++watch.history_count > HISTORY_SLOTS / 2) {
            process_refuse("--atomicity has met more than half a million sets of accesses");
        }
        *entry = (history){name, before, access};
    }
    return name;
}

static const history *own_access_of(uint64_t name)
{
    const history *entry = history_named(name);
    while (entry->before) {
        entry = history_named(entry->before);
    }
    return entry;
}

/* A read in between matters only after a write. */
static uint64_t with_intruder(uint64_t name, job_access access)
{
    const history *entry = history_named(name);
    for (; entry->before; entry = history_named(entry->before)) {
        if (!memcmp(&entry->access, &access, sizeof access)) {
            return name;
        }
    }
    return access.is_write || entry->access.is_write ? extend(name, access) : name;
}

/* R-W-R, W-W-R, R-W-W and W-R-W: the orders that no serial one explains. */
static void tell_triples(uint64_t name, job_access last)
{
    const job_access first = own_access_of(name)->access;
    for (const history *entry = history_named(name); entry->before;
         entry = history_named(entry->before)) {
        if (entry->access.is_write != (first.is_write && last.is_write)) {
            subject.step = cpu_history.step;
            watch.listener((job_access[]){first, entry->access, last});
        }
    }
}

/* ---- Contexts ---- */

static context *new_context(uint32_t name)
{
    context *added = g_new(context, 1);
    *added = (context){name, g_hash_table_new(NULL, NULL), g_ptr_array_new(), false};
    return added;
}

/* main is one context before it becomes a thread, and after. */
static context *thread_context(uint32_t thread)
{
    const uint32_t name = thread == machine_history.main_thread ? 0 : thread;
    for (unsigned i = 0; i < watch.threads->len; i++) {
        if (((context *)watch.threads->pdata[i])->name == name) {
            return watch.threads->pdata[i];
        }
    }
    g_ptr_array_add(watch.threads, new_context(name));
    return watch.threads->pdata[watch.threads->len - 1];
}

static context *context_at(unsigned depth)
{
    if (!depth) {
        return thread_context(machine_history.thread);
    }
    context **handlers = &watch.handlers[MIN(depth, DEPTH_MAX) - 1];
    return *handlers ?: (*handlers = new_context(depth));
}

static patch *patch_at(context *owner, uint32_t address, bool adds)
{
    const uint32_t start = address - address % PATCH_BYTES;
    patch *found = g_hash_table_lookup(owner->by_address, GUINT_TO_POINTER(start));
    if (!found && adds) {
        found = g_new(patch, 1);
        *found = (patch){.address = start};
        g_hash_table_insert(owner->by_address, GUINT_TO_POINTER(start), found);
        g_ptr_array_add(owner->patches, found);
    }
    return found;
}

static void set_name(const context *owner, patch *bytes, unsigned byte, uint64_t name)
{
    state_assign(&bytes->names[byte], (uint64_t)owner->name << 32 | (bytes->address + byte), name);
}

static void forget(const context *owner)
{
    for (unsigned i = 0; i < owner->patches->len; i++) {
        for (unsigned byte = 0; byte < PATCH_BYTES; byte++) {
            set_name(owner, owner->patches->pdata[i], byte, 0);
        }
    }
}

void atomicity_leave_handler(void)
{
    if (watch.listener) {
        forget(context_at(exceptions_depth()));
    }
}

void atomicity_forget_all(void)
{
    for (unsigned i = 0; watch.listener && i < watch.threads->len; i++) {
        forget(watch.threads->pdata[i]);
    }
    for (unsigned depth = 0; depth < DEPTH_MAX && watch.handlers[depth]; depth++) {
        forget(watch.handlers[depth]);
    }
}

static void set_preempted(context *thread, bool is_preempted)
{
    state_assign(&thread->is_preempted, (uint64_t)thread->name << 32, is_preempted);
}

void atomicity_switch(uint32_t former, uint32_t next, bool is_preempted)
{
    if (watch.listener) {
        if (tasks_thread_has_ended(former)) {
            forget(thread_context(former));
        }
        set_preempted(thread_context(former), is_preempted);
        set_preempted(thread_context(next), false);
    }
}

/* ---- Accesses ---- */

static void intrude(context *victim, const access_record *made, job_access access)
{
    patch *bytes = patch_at(victim, made->address, false);
    for (unsigned i = 0, byte = made->address % PATCH_BYTES; bytes && i < made->size; i++, byte++) {
        if (bytes->names[byte]) {
            set_name(victim, bytes, byte, with_intruder(bytes->names[byte], access));
        }
    }
}

/* A thread that blocks or yields expects the other threads to run. */
static void intrude_on_preempted(const access_record *made, job_access access)
{
    const unsigned depth = exceptions_depth();
    for (unsigned i = 0; i < watch.threads->len; i++) {
        context *thread = watch.threads->pdata[i];
        if (depth || thread->is_preempted) {
            intrude(thread, made, access);
        }
    }
    for (unsigned outer = 1; outer < depth; outer++) {
        intrude(context_at(outer), made, access);
    }
}

static void remember(const access_record *made, job_access access)
{
    context *own = context_at(exceptions_depth());
    patch *bytes = patch_at(own, made->address, true);
    uint64_t last_name = 0;
    for (unsigned i = 0, byte = made->address % PATCH_BYTES; i < made->size; i++, byte++) {
        if (bytes->names[byte] && bytes->names[byte] != last_name) {
            tell_triples(last_name = bytes->names[byte], access);
        }
        job_access first = access;
        first.is_first = access.is_write && !bytes->names[byte] && !exceptions_depth();
        first.clears = first.is_first && !made->value;
        set_name(own, bytes, byte, extend(0, first));
    }
}

void atomicity_access(const access_record *made)
{
    if (!watch.listener || image_code_owner(cpu.pc) == CODE_OF_PAWL || kernel_serves_thread()) {
        return;
    }
    const bool is_threatened = conflicts_is_threatened(made);
    if (!is_threatened && !conflicts_is_shared(made)) {
        return;
    }
    const job_access access = {.code = backtrace_site(), .is_write = made->is_write};
    if (image_code_owner(access.code) != CODE_OF_USER) {
        return;
    }
    if (!conflicts_is_own(made->address)) {
        intrude_on_preempted(made, access);
    }
    if (is_threatened) {
        remember(made, access);
    }
}
