/* In a checked build, catches the address of a compound literal where it would outlive the literal:
   in the fields of a call or a spawn, or in a value that is sent.

   C cannot list a struct's pointers, so the check looks for a word that points into the caller's
   stack frame. It runs only where the arguments spell out a literal. */
#pragma once

#include <pawl/check.h>

PAWL_BEGIN_DECLS

#if PAWL_CHECKED

/* Gives `memory`, which the arguments that follow have filled, for an await. A thread's stack lasts
   for as long as it blocks, so there anything goes. */
#define PAWL_WITHOUT_LITERAL(memory, size, ...)                                                    \
    pawl_without_literal(memory, size, PAWL_FRAME_IF_LITERAL(#__VA_ARGS__), NULL)

/* The same for a task or a thread that is started, which outlives the statement anywhere. */
#define PAWL_START_WITHOUT_LITERAL(memory, size, ...)                                              \
    (void)pawl_without_literal(memory, size, PAWL_FRAME_IF_LITERAL(#__VA_ARGS__), #__VA_ARGS__)

/* The top of the caller's stack frame, or NULL. The compiler settles which. */
#define PAWL_FRAME_IF_LITERAL(text)                                                                \
    (__builtin_strstr(text, "){") || __builtin_strstr(text, ") {") ? __builtin_dwarf_cfa() : NULL)

void pawl_literal_check(const void *memory, size_t size, const void *frame_top,
                        const char *start_text);
void pawl_lasting_check(const void *memory);

PAWL_ALWAYS_INLINE const void *pawl_without_literal(const void *memory, size_t size,
                                                    const void *frame_top, const char *start_text)
{
    if (frame_top) {
        pawl_literal_check(memory, size, frame_top, start_text);
    }
    return memory;
}

#else
#define PAWL_WITHOUT_LITERAL(memory, size, ...) (memory)
#define PAWL_START_WITHOUT_LITERAL(memory, size, ...) ((void)0)
#define pawl_lasting_check(memory) ((void)0)
#endif

/* Gives `memory`, after pawl_require_lasting if it must last. */
PAWL_ALWAYS_INLINE const void *pawl_lasting_if(bool must_last, const void *memory)
{
    if (must_last) {
        pawl_lasting_check(memory);
    }
    return memory;
}

PAWL_END_DECLS
