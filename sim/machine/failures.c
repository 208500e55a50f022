#include "failures.h"

#include "declared.h"
#include "foreign.h"
#include "machine.h"
#include "machine/gdb.h"
#include "machine/nvic.h"
#include "support/process.h"
#include "symbols.h"
#include "tasks.h"
#include "thumb.h"

#include <stdio.h>

/* A function that means failure. Its arguments are given by their places, from 1; 0 for none. */
typedef struct {
    const char *name;
    pawl_fault fault;
    const char *message;
    uint8_t file, line, condition;
} failure;

#define ASSERTS PAWL_FAULT_ASSERT, "an assertion failed"

static const failure known[] = {
    {"__assert_func", ASSERTS, 1, 2, 4},
    {"__assert", ASSERTS, 1, 2, 3},
    {"__assert_fail", ASSERTS, 2, 3, 1},
    {"__aeabi_assert", ASSERTS, 2, 3, 1},
    {"__assert_no_args", ASSERTS, 0, 0, 0},
    {"assert_failed", ASSERTS, 0, 0, 0},
    {"vAssertCalled", ASSERTS, 0, 0, 0},
    {"abort", PAWL_FAULT_CRASH, "abort was called", 0, 0, 0},
    {"__stack_chk_fail", PAWL_FAULT_CRASH, "a buffer on the stack has overflowed", 0, 0, 0},
    {"vApplicationStackOverflowHook", PAWL_FAULT_CRASH, "stack overflow", 0, 0, 0},
};

/* Either way of mangling a Rust name leaves these in it. */
static const char *const panic_marks[] = {"4core9panicking", "rust_begin_unwind"};
static const failure panic = {.fault = PAWL_FAULT_ASSERT, .message = "the firmware panics"};

/* What newlib and picolibc print for a failed assert. */
static const char assert_format[] = "assertion \"%s\" failed: file \"%s\", line %d";
static const failure bare_assert = {NULL, ASSERTS, 0, 0, 0};

static const char *const default_handlers[] = {"Default_Handler", "DefaultHandler_", NULL};

static GHashTable *failures; /* By address. */

/* ---- Functions that mean failure ---- */

static bool mark(uint32_t address, const failure *meaning)
{
    if (memory_code(address)) {
        memory_note(address)->marks |= MEMORY_FAILURE;
        g_hash_table_insert(failures, GUINT_TO_POINTER(address & ~1U), (void *)meaning);
    }
    return memory_code(address);
}

static const failure *meaning_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (symbols_match(name, known[i].name)) {
            return &known[i];
        }
    }
    return strstr(name, panic_marks[0]) || strstr(name, panic_marks[1]) ? &panic : NULL;
}

static void mark_declared(const char *name)
{
    failure *meaning = g_new(failure, 1);
    *meaning = (failure){.fault = PAWL_FAULT_ASSERT,
                         .message = g_strdup_printf("`%s` is called, which means failure", name)};
    bool is_found = false;
    FOR_EACH_SYMBOL(each)
    {
        is_found |=
            symbols_match(each->name, name) && !each->is_object && mark(each->place.start, meaning);
    }
    if (!is_found) {
        process_refuse("the firmware has no function `%s` to fail at; is it inlined, or the image "
                       "stripped?",
                       name);
    }
}

static uint32_t find_assert_format(void)
{
    memory_range range;
    for (unsigned i = 0; foreign_constants(i, &range); i++) {
        g_autofree char *bytes = g_malloc(range.size);
        const char *found = memory_read(range.start, bytes, range.size)
                                ? memmem(bytes, range.size, assert_format, strlen(assert_format))
                                : NULL;
        if (found) {
            return range.start + (uint32_t)(found - bytes);
        }
    }
    return 0;
}

/* A stripped image's __assert_func is where that text's address is loaded. */
static void mark_stripped_assert(void)
{
    const uint32_t format = find_assert_format();
    memory_range range;
    for (unsigned i = 0; format && foreign_constants(i, &range); i++) {
        for (uint32_t address = range.start & ~1U; address < range.start + range.size;
             address += 2) {
            const uint16_t *code = memory_code(address);
            const uint32_t literal = code ? thumb_literal_address(code, address) : 0;
            if (literal && memory_word(literal) == format) {
                mark(address, &bare_assert);
            }
        }
    }
}

void failures_start(void)
{
    failures = g_hash_table_new(NULL, NULL);
    bool has_symbols = false;
    FOR_EACH_SYMBOL(each)
    {
        const failure *meaning = each->is_function ? meaning_of(each->name) : NULL;
        has_symbols |= each->is_function && !each->is_of_models;
        if (meaning && machine_is_foreign()) {
            mark(each->place.start, meaning);
        }
    }
    if (machine_is_foreign() && !has_symbols) {
        mark_stripped_assert();
    }
    for (char **name = declared.failures; name && *name; name++) {
        mark_declared(*name);
    }
}

void failures_look(void)
{
    if (!(memory_note(cpu.pc)->marks & MEMORY_FAILURE)) {
        return;
    }
    const failure *meaning = g_hash_table_lookup(failures, GUINT_TO_POINTER(cpu.pc));
    tasks_site room = {0};
    if (meaning->file) {
        memory_string(cpu_get(meaning->file - 1), room.file, sizeof room.file);
        memory_string(cpu_get(meaning->condition - 1), room.text, sizeof room.text);
        room.site = (pawl_site){room.file, room.text, cpu_get(meaning->line - 1)};
    }
    gdb_stop_at_failure(meaning->message);
    pawl_fail(meaning->fault, meaning->message, *room.file ? &room.site : NULL, NULL);
}

/* ---- Dead ends ---- */

/* Whether the code there comes round in a circle without a look at anything. */
static bool is_dead_end(uint32_t address)
{
    enum { INSTRUCTIONS_FOLLOWED = 32 };
    for (unsigned i = 0; i < INSTRUCTIONS_FOLLOWED; i++) {
        const uint16_t *code = memory_code(address);
        if (!code || !thumb_follow_inert(code, &address)) {
            return false;
        }
    }
    return true;
}

/* Start-up code gives a default handler many weak names. */
static bool is_default_handler(uint32_t address)
{
    unsigned weak_names = 0;
    FOR_EACH_SYMBOL(each)
    {
        if ((each->place.start & ~1U) == address && !each->is_object) {
            if (g_strv_contains(default_handlers, each->name)) {
                return true;
            }
            weak_names += each->is_weak;
        }
    }
    return weak_names > 1 || is_dead_end(address);
}

bool failures_has_handler(unsigned vector)
{
    static uint32_t last_good[VECTOR_COUNT];
    const uint32_t handler = memory_word(nvic_vector_table() + 4 * vector);
    if (handler && handler == last_good[vector]) {
        return true;
    }
    if (!(handler & 1) || !memory_code(handler) || is_default_handler(handler - 1) ||
        handler - 1 == nvic_handler_of(VECTOR_HARD_FAULT)) {
        return false;
    }
    last_good[vector] = handler;
    return true;
}

void failures_check_handler(unsigned vector)
{
    static const char *const names[VECTOR_FIRST_IRQ] = {[VECTOR_NMI] = "the NMI",
                                                        [VECTOR_SVC] = "the SVC",
                                                        [VECTOR_PENDSV] = "PendSV",
                                                        [VECTOR_SYSTICK] = "SysTick"};
    static char message[PAWL_TEXT_MAX];
    if (failures_has_handler(vector)) {
        return;
    }
    const char *const problem = "is taken, and has no handler of its own";
    vector < VECTOR_FIRST_IRQ
        ? snprintf(message, sizeof message, "%s %s", names[vector], problem)
        : snprintf(message, sizeof message, "line %u %s", vector - VECTOR_FIRST_IRQ, problem);
    machine_fail(PAWL_FAULT_CRASH, message);
}

void failures_check_wait(void)
{
    if ((cpu.vector || cpu.primask || cpu.basepri || cpu.faultmask) && is_dead_end(cpu.pc)) {
        machine_fail(PAWL_FAULT_ASSERT,
                     cpu.vector ? "the firmware stops for good in a handler, as for a failed check"
                                : "the firmware stops for good with interrupts masked, as for a "
                                  "failed check");
    }
}
