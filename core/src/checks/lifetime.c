#include <pawl/detail/lifetime.h>
#include <pawl/driver/wait.h>

#if PAWL_CHECKED

void pawl_lasting_check(const void *memory)
{
    pawl_require_lasting(memory);
}

/* The last character before `place` that is not a space, nor `skipped`; or else the first. */
static const char *before(const char *text, const char *place, char skipped)
{
    while (place > text && (*--place == ' ' || *place == skipped)) {
    }
    return place;
}

static const char *opening_of(const char *text, const char *parenthesis)
{
    for (int depth = 1; depth && parenthesis > text;) {
        parenthesis--;
        depth += (*parenthesis == ')') - (*parenthesis == '(');
    }
    return parenthesis;
}

/* Whether the source text has a `(type[]){` or a `&(type){`. */
static bool takes_address_of_literal(const char *text)
{
    for (const char *brace = text; *brace; brace++) {
        const char *type_end = *brace == '{' ? before(text, brace, ' ') : brace;
        if (*brace == '{' && *type_end == ')' &&
            (*before(text, type_end, ' ') == ']' ||
             *before(text, opening_of(text, type_end), '(') == '&')) {
            return true;
        }
    }
    return false;
}

static bool points_into_frame(const char *memory, size_t size, uintptr_t frame_top)
{
    for (size_t at = 0; at + sizeof(uintptr_t) <= size; at += sizeof(uintptr_t)) {
        uintptr_t word;
        __builtin_memcpy(&word, memory + at, sizeof word);
        if (word >= pawl_port_stack_pointer() && word < frame_top) {
            return true;
        }
    }
    return false;
}

/* main and threads may pass on the address of a local, so there only the text tells. */
void pawl_literal_check(const void *memory, size_t size, const void *frame_top,
                        const char *start_text)
{
    const bool frame_is_fleeting =
        pawl_port_in_handler() || (uintptr_t)frame_top <= pawl_running.stack_top;
    if (frame_is_fleeting || (start_text && takes_address_of_literal(start_text))) {
        PAWL_REQUIRE(!points_into_frame(memory, size, (uintptr_t)frame_top),
                     "the address of a compound literal is passed on, but the literal lies on the "
                     "stack and is gone too soon; keep it in the task's frame, or make it static");
    }
}

#endif
