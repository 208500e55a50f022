/* The symbols of the image, and then of its models. <machine/image.h> has the usual look-ups. */
#pragma once

#include "machine/memory.h"

#include <libelf.h>

typedef struct {
    const char *name;
    memory_range place; /* A function's start has the Thumb bit. */
    bool is_function, is_object, is_weak, is_of_models;
} symbol;

extern const symbol *symbols_begin, *symbols_end;

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FOR_EACH_SYMBOL(each) for (const symbol *each = symbols_begin; each < symbols_end; each++)

void symbols_add(Elf *file, bool is_of_models);
void symbols_forget(void);

/* False for a stripped image, whatever its models have. */
bool symbols_have_functions(void);

/* Whether that is the name from the source. An optimiser may add a suffix, as in `.isra.0`. */
bool symbols_match(const char *symbol_name, const char *name);

/* Empty if there is none. */
memory_range symbols_variable(const char *name);

/* How far a stack with that top can grow before it leaves its array, or meets a variable; or 0. */
uint32_t symbols_floor_below(uint32_t top);
