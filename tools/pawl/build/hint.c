#include "hint.h"

static const struct {
    const char *pattern, *hint;
    bool is_for_host;
} hints[] = {
    {"jump to case label(.|\\n)*PAWL_AWAIT|from this indirect goto",
     "\nAn await gives up the stack, so no object may live across one. Make it a field of `self`, "
     "or close its scope with braces before the await.",
     false},
    {"undefined reference to .(std::|vtable for __cxx|__cxa_|__gxx)",
     "\nThat needs the compiled part of the C++ library: add -lstdc++ to `cflags`.", false},
    {"request for member .{1,3}waiter\\b|member reference base type .void \\((void)?\\)",
     "\nOnly a task has `pawl_outcome` and `pawl_io_ok`. In a thread or in `main`, the outcome is "
     "the value of `PAWL_BLOCK`.",
     false},
    {"Assembler messages|instruction mnemonic|register name|option .?.?.?-m|-mtune=",
     "\n`sim` builds for the host. For code that only a Cortex-M runs, use the target `m33`.",
     true},
};

const char *hint_for(const char *logs, const target *chip)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        if (!(hints[i].is_for_host && *chip->emulator) &&
            g_regex_match_simple(hints[i].pattern, logs, 0, 0)) {
            return hints[i].hint;
        }
    }
    return "";
}
