#include "failures.h"

#include "dead_ends.h"
#include "declared.h"
#include "foreign.h"
#include "kernel.h"
#include "machine.h"
#include "machine/gdb.h"
#include "machine/image.h"
#include "origins.h"
#include "support/process.h"
#include "symbols.h"
#include "tasks.h"
#include "thumb.h"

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

/* Without semihosting, _exit only loops. */
static const failure bad_exit = {.fault = PAWL_FAULT_ASSERT,
                                 .message = "the firmware exits with a status other than 0"};

static GHashTable *failures; /* By address. */

static void mark(uint32_t address, const failure *meaning)
{
    if (meaning && memory_code(address)) {
        memory_mark(address, MEMORY_FAILURE);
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

/* Once it is inlined, the loop of its caller looks like its own. */
static bool is_named_as_poll(const char *name)
{
    return g_regex_match_simple("^(?i:poll|check|clear|count|read|get|is|has|update|watch)[_A-Z]",
                                name, 0, 0);
}

/* As Error_Handler, fatal_error or vApplicationMallocFailedHook. One that goes on is no failure. */
static void mark_by_name(const char *name, memory_range code, bool is_inlined)
{
    static GRegex *telling;
    telling = telling
                  ?: g_regex_new("(error|assert|panic|fatal|fail(ed|ure)?)_?(handler|hook)?$",
                                 G_REGEX_CASELESS, 0, NULL);
    if (!machine_is_foreign() || g_str_has_prefix(name, "pawl_") || !code.size ||
        !memory_code(code.start) || memory_note(code.start)->marks & MEMORY_FAILURE ||
        !g_regex_match(telling, name, 0, NULL)) {
        return;
    }
    failure *meaning = g_new(failure, 1);
    *meaning =
        (failure){.message = g_strdup_printf(
                      "the firmware stops for good in `%s`, whose name is that of a failure", name),
                  .fault = PAWL_FAULT_ASSERT};
    for (uint32_t address = code.start; address - code.start < code.size; address += 2) {
        if (dead_ends_have(address) || (address == code.start && dead_ends_trap(code) &&
                                        !(is_inlined && is_named_as_poll(name)))) {
            mark(address, meaning);
        }
    }
}

static void mark_inlined(const char *name, memory_range code)
{
    mark(code.start, meaning_of(name, false));
    mark_by_name(name, code, true);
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
    origins_visit_inlined(mark_inlined);
    FOR_EACH_SYMBOL(each)
    {
        if (!each->is_object && memory_code(each->place.start)) {
            mark(each->place.start, meaning_of(each->name, true));
        }
        if (each->is_function) {
            mark_by_name(each->name, (memory_range){each->place.start & ~1U, each->place.size},
                         false);
        }
    }
    if (machine_is_foreign() && dead_ends_have(image_function("_exit").start)) {
        mark(image_function("_exit").start, &bad_exit);
    }
    if (machine_is_foreign() && !symbols_have_functions()) {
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
    /* A thread that deals with errors may well loop for ever. */
    if (kernel_began_at(cpu.pc) || (meaning == &bad_exit && !cpu_get(0))) {
        return;
    }
    tasks_site room = {0};
    if (meaning->file) {
        memory_string(cpu_get(meaning->file - 1), room.file, sizeof room.file);
        memory_string(cpu_get(meaning->condition - 1), room.text, sizeof room.text);
        room.site = (pawl_site){room.file, room.text, cpu_get(meaning->line - 1)};
    }
    gdb_stop_at_failure(meaning->message);
    pawl_fail(meaning->fault, meaning->message, *room.file ? &room.site : NULL, NULL);
}
