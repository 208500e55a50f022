/* A token gives its numbers back, and only what `pawl` would write is taken for one. */
#include "fuzz.h"

#include "explore/token.h"

static void check_reading(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(token) word = token_read(text, &error);
    require(!word != !error);
    g_autofree char *written = word ? token_write(word) : NULL;
    require(!word || g_str_equal(written, text));
}

static void check_round_trip(fuzz_input input)
{
    g_autoptr(token) word = token_new("sim");
    while (input.size) {
        token_add(word, fuzz_take_number(&input, fuzz_take_number(&input, 1) % 9));
    }
    g_autofree char *text = token_write(word);
    require(!text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")]);
    g_autoptr(token) again = token_read(text, NULL);
    require(again && g_str_equal(again->target, word->target));
    require(fuzz_is_same(again->numbers->data, again->numbers->len * sizeof(uint64_t),
                         word->numbers->data, word->numbers->len * sizeof(uint64_t)));
}

void fuzz_one(fuzz_input input)
{
    g_autofree char *text = fuzz_text(input);
    check_reading(text);

    /* No fuzzer would guess the check. */
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *sealed = g_strdup_printf("%s.%.4s", text, digest);
    check_reading(sealed);

    check_round_trip(input);
}
