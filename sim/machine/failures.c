#include "failures.h"

#include "declared.h"
#include "foreign.h"
#include "machine.h"
#include "machine/gdb.h"
#include "machine/image.h"
#include "machine/nvic.h"
#include "support/process.h"
#include "symbols.h"
#include "tasks.h"
#include "thumb.h"

#include <stdio.h>

/* A function that means failure. Its arguments are given by their places, from 1; 0 for none. */
typedef struct {
    const char *name;
    const char *message;
    pawl_fault fault;
    uint8_t file, line, condition;
} failure;

#define ASSERTS "an assertion failed", PAWL_FAULT_ASSERT

static const failure known[] = {
    {"__assert_func", ASSERTS, 1, 2, 4},
    {"__assert", ASSERTS, 1, 2, 3},
    {"__assert_fail", ASSERTS, 2, 3, 1},
    {"__aeabi_assert", ASSERTS, 2, 3, 1},
    {"__assert_no_args", ASSERTS, 0, 0, 0},
    {"assert_failed", ASSERTS, 0, 0, 0},
    {"vAssertCalled", ASSERTS, 0, 0, 0},
    {"abort", "abort was called", PAWL_FAULT_CRASH, 0, 0, 0},
    {"__stack_chk_fail", "a buffer on the stack has overflowed", PAWL_FAULT_CRASH, 0, 0, 0},
    {"vApplicationStackOverflowHook", "stack overflow", PAWL_FAULT_CRASH, 0, 0, 0},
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

static void mark(uint32_t address, const failure *meaning)
{
    if (meaning && memory_code(address)) {
        memory_note(address)->marks |= MEMORY_FAILURE;
        g_hash_table_insert(failures, GUINT_TO_POINTER(address & ~1U), (void *)meaning);
    }
}

/* Those that the test names, and whether each has been found. */
static failure *named;
static bool *is_found;

static const failure *meaning_of(const char *name, bool takes_arguments)
{
    for (size_t i = 0; declared.failures && declared.failures[i]; i++) {
        if (symbols_match(name, declared.failures[i])) {
            is_found[i] = true;
            return &named[i];
        }
    }
    if (!machine_is_foreign()) {
        return NULL;
    }
    for (const failure *each = known; each < known + G_N_ELEMENTS(known); each++) {
        if (symbols_match(name, each->name)) {
            /* A copy that the optimiser has made may have lost them. */
            const bool has_them = takes_arguments && g_str_equal(name, each->name);
            return each->file && !has_them ? &bare_assert : each;
        }
    }
    return strstr(name, panic_marks[0]) || strstr(name, panic_marks[1]) ? &panic : NULL;
}

static void mark_inlined(const char *name, uint32_t address)
{
    mark(address, meaning_of(name, false));
}

static uint32_t find_assert_format(void)
{
    const layout_piece *piece;
    for (unsigned i = 0; (piece = foreign_constants(i)); i++) {
        const uint8_t *found =
            memmem(piece->bytes, piece->size, assert_format, strlen(assert_format));
        if (found) {
            return piece->address + (uint32_t)(found - piece->bytes);
        }
    }
    return 0;
}

/* A stripped image's __assert_func is where that text's address is loaded. */
static void mark_stripped_assert(void)
{
    const uint32_t format = find_assert_format();
    const layout_piece *piece;
    for (unsigned i = 0; format && (piece = foreign_constants(i)); i++) {
        for (uint32_t offset = 0; piece->has_code && offset < piece->size; offset += 2) {
            const uint32_t address = piece->address + offset;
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
    const unsigned count = declared.failures ? g_strv_length(declared.failures) : 0;
    if (!count && !machine_is_foreign()) {
        return;
    }
    failures = g_hash_table_new(NULL, NULL);
    named = g_new(failure, count);
    is_found = g_new0(bool, count);
    for (unsigned i = 0; i < count; i++) {
        named[i] = (failure){
            .message = g_strdup_printf("`%s` is called, which means failure", declared.failures[i]),
            .fault = PAWL_FAULT_ASSERT};
    }
    image_visit_inlined(mark_inlined);
    bool has_symbols = false;
    FOR_EACH_SYMBOL(each)
    {
        has_symbols |= each->is_function && !each->is_of_models;
        if (!each->is_object && memory_code(each->place.start)) {
            mark(each->place.start, meaning_of(each->name, true));
        }
    }
    if (machine_is_foreign() && !has_symbols) {
        mark_stripped_assert();
    }
    for (unsigned i = 0; i < count; i++) {
        if (!is_found[i]) {
            process_refuse("the firmware has no function `%s` to fail at; is it inlined, or the "
                           "image stripped?",
                           declared.failures[i]);
        }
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
static bool comes_round(uint32_t address, bool may_sleep)
{
    enum { INSTRUCTIONS_FOLLOWED = 32 };
    uint32_t halfway = 0;
    for (unsigned i = 0; i < INSTRUCTIONS_FOLLOWED; i++) {
        const uint16_t *code = memory_code(address);
        halfway = i == INSTRUCTIONS_FOLLOWED / 2 ? address : halfway;
        const bool sleeps =
            code && (thumb_decode(code) == THUMB_WFI || thumb_decode(code) == THUMB_WFE);
        if (!code || sleeps > may_sleep || !thumb_follow_inert(code, &address)) {
            return false;
        }
        if (address == halfway) {
            return true;
        }
    }
    return false;
}

static bool is_dead_end(uint32_t address)
{
    return comes_round(address, true);
}

bool failures_is_empty_loop(uint32_t address)
{
    return comes_round(address, false);
}

/* Start-up code gives a default handler many weak names. */
static bool is_default_handler(uint32_t address)
{
    enum { WEAK_NAMES_LEAST = 4 };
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
    return weak_names >= WEAK_NAMES_LEAST || is_dead_end(address);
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
