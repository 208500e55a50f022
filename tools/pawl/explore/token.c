#include "token.h"

enum { DIGIT_BITS = 7, DIGIT_MASK = 0x7F, MORE_DIGITS = 0x80, CHECK_LENGTH = 4 };

token *token_new(const char *target_name)
{
    token *word = g_new(token, 1);
    *word =
        (token){TOKEN_VERSION, g_strdup(target_name), g_array_new(false, false, sizeof(uint64_t))};
    return word;
}

void token_free(token *word)
{
    g_free(word->target);
    g_array_unref(word->numbers);
    g_free(word);
}

void token_add(token *word, uint64_t number)
{
    g_array_append_val(word->numbers, number);
}

char *token_write(const token *word)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (unsigned i = 0; i < word->numbers->len; i++) {
        uint64_t number = g_array_index(word->numbers, uint64_t, i);
        for (; number > DIGIT_MASK; number >>= DIGIT_BITS) {
            g_string_append_c(bytes, (char)(number | MORE_DIGITS));
        }
        g_string_append_c(bytes, (char)number);
    }
    g_autofree char *digits = g_base64_encode((const uint8_t *)bytes->str, bytes->len);
    g_strdelimit(g_strdelimit(digits, "+", '-'), "/", '_')[strcspn(digits, "=")] = '\0';
    g_autofree char *build = g_strdelimit(g_strdup(word->target), ".", '+');
    g_autofree char *body = g_strdup_printf("v%u.%s.%s", word->version, build, digits);
    g_autofree char *check = g_compute_checksum_for_string(G_CHECKSUM_SHA256, body, -1);
    return g_strdup_printf("%s.%.*s", body, CHECK_LENGTH, check);
}

static void read_numbers(token *word, const char *digits)
{
    g_autofree char *padded = g_strconcat(digits, &"==="[(strlen(digits) + 3) % 4], NULL);
    size_t size;
    g_autofree uint8_t *bytes =
        g_base64_decode(g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/'), &size);
    uint64_t number = 0;
    unsigned shift = 0;
    for (size_t i = 0; i < size && shift < 64; i++) {
        number |= (uint64_t)(bytes[i] & DIGIT_MASK) << shift;
        shift += DIGIT_BITS;
        if (!(bytes[i] & MORE_DIGITS)) {
            token_add(word, number);
            number = shift = 0;
        }
    }
}

token *token_read(const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ".", 0);
    uint64_t version;
    if (g_strv_length(parts) < 2 || parts[0][0] != 'v' ||
        !g_ascii_string_to_unsigned(parts[0] + 1, 10, 0, UINT32_MAX, &version, NULL)) {
        g_set_error(error, PAWL_ERROR, 0, "this is not a token; `pawl explore` prints them");
        return NULL;
    }
    if (!version || version > TOKEN_VERSION) {
        g_set_error(error, PAWL_ERROR, 0,
                    "the token has format version %u, and this Pawl reads up to version %d; "
                    "explore again for a new one",
                    (unsigned)version, TOKEN_VERSION);
        return NULL;
    }
    g_autoptr(token) word = token_new(g_strdelimit(parts[1], "+", '.'));
    word->version = (unsigned)version;
    read_numbers(word, parts[2] ? parts[2] : "");
    /* This compares the check, and whatever the reading passed over. */
    g_autofree char *written = token_write(word);
    if (!g_str_equal(written, text)) {
        g_set_error(error, PAWL_ERROR, 0, "the token is damaged; was it copied whole?");
        return NULL;
    }
    return g_steal_pointer(&word);
}

void token_set_foreign(GError **error)
{
    g_set_error(error, PAWL_ERROR, 0, "the token is not one that `pawl explore` prints");
}

void token_set_misfit(GError **error)
{
    g_set_error(error, PAWL_ERROR, 0,
                "the token does not fit this firmware: its schedule no longer ends in the "
                "same finding. That shows a change, and not that the bug is gone; explore again");
}
