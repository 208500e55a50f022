/* What is accepted as flags, or as a word about the chip, reads back as itself. */
#include "fuzz.h"

#include "base/cflags.h"
#include "target/declarations.h"

static void check_declaration(declared_kind kind, const char *text)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    require(declarations_add(words, kind, text, NULL, &error) != !!error);
    if (!error) {
        require(
            declarations_add(words, kind, declarations_value(words->pdata[0], kind), NULL, NULL));
        require(g_str_equal(words->pdata[0], words->pdata[1]));
    }
}

static void check_flags(const char *text)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    require(cflags_add(flags, text, "/", &error) != !!error);
    for (unsigned i = 0; !error && i < flags->len; i++) {
        g_autofree char *quoted = cflags_quote(flags->pdata[i]);
        g_autoptr(GPtrArray) again = g_ptr_array_new_with_free_func(g_free);
        require(cflags_add(again, quoted, "/", NULL) && again->len == 1);
        require(g_str_equal(again->pdata[0], flags->pdata[i]));
        require(cflags_suits(flags->pdata[i], false) || cflags_suits(flags->pdata[i], true));
    }
}

void fuzz_one(fuzz_input input)
{
    g_autofree char *text = fuzz_text(input);
    for (declared_kind kind = 0; kind < DECLARED_KINDS; kind++) {
        check_declaration(kind, text);
    }
    check_flags(text);
}
