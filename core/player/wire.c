/* A message is its kind, a byte with its counts of numbers and texts, the numbers, and the texts,
   each behind its length. Numbers and lengths are LEB128. Trailing zeros and empty texts are left
   out. */
#include <pawl/harness/protocol.h>

enum { DIGIT_BITS = 7, DIGIT_MASK = 0x7F, MORE_DIGITS = 0x80, COUNT_BITS = 4, COUNT_MASK = 0x0F };

static uint8_t *put_number(uint8_t *out, uint64_t number)
{
    for (; number > DIGIT_MASK; number >>= DIGIT_BITS) {
        *out++ = (uint8_t)(number | MORE_DIGITS);
    }
    *out++ = (uint8_t)number;
    return out;
}

size_t pawl_message_encode(const pawl_message *message, uint8_t *bytes)
{
    unsigned numbers = PAWL_MESSAGE_NUMBERS;
    while (numbers && !message->numbers[numbers - 1]) {
        numbers--;
    }
    unsigned texts = PAWL_MESSAGE_TEXTS;
    while (texts && !message->texts[texts - 1].length) {
        texts--;
    }

    uint8_t *out = bytes;
    *out++ = (uint8_t)message->kind;
    *out++ = (uint8_t)(numbers | texts << COUNT_BITS);
    for (unsigned i = 0; i < numbers; i++) {
        out = put_number(out, message->numbers[i]);
    }
    for (unsigned i = 0; i < texts; i++) {
        const pawl_text text = message->texts[i];
        const size_t length = text.length < PAWL_TEXT_MAX ? text.length : PAWL_TEXT_MAX;
        out = put_number(out, length);
        if (length) {
            __builtin_memcpy(out, text.bytes, length);
        }
        out += length;
    }
    return (size_t)(out - bytes);
}

/* Returns the position behind the number, or what pawl_message_decode gives for a bad one. */
static ptrdiff_t get_number(uint64_t *number, const uint8_t *bytes, size_t size, size_t position)
{
    *number = 0;
    for (unsigned shift = 0; position < size; shift += DIGIT_BITS) {
        const uint8_t digit = bytes[position++];
        if (shift == 63 && digit > 1) {
            return PAWL_DECODE_MALFORMED;
        }
        *number |= (uint64_t)(digit & DIGIT_MASK) << shift;
        if (!(digit & MORE_DIGITS)) {
            return (ptrdiff_t)position;
        }
    }
    return PAWL_DECODE_INCOMPLETE;
}

static ptrdiff_t get_text(pawl_text *text, const uint8_t *bytes, size_t size, size_t position)
{
    uint64_t length;
    const ptrdiff_t start = get_number(&length, bytes, size, position);
    if (start <= 0) {
        return start;
    }
    if (length > PAWL_TEXT_MAX) {
        return PAWL_DECODE_MALFORMED;
    }
    if (length > size - (size_t)start) {
        return PAWL_DECODE_INCOMPLETE;
    }
    *text = (pawl_text){(const char *)bytes + start, (size_t)length};
    return start + (ptrdiff_t)length;
}

ptrdiff_t pawl_message_decode(pawl_message *message, const uint8_t *bytes, size_t size)
{
    if (size < 2) {
        return PAWL_DECODE_INCOMPLETE;
    }
    const unsigned numbers = bytes[1] & COUNT_MASK;
    const unsigned texts = bytes[1] >> COUNT_BITS;
    if (bytes[0] > PAWL_MESSAGE_VERDICT || numbers > PAWL_MESSAGE_NUMBERS ||
        texts > PAWL_MESSAGE_TEXTS) {
        return PAWL_DECODE_MALFORMED;
    }

    *message = (pawl_message){.kind = (pawl_message_kind)bytes[0]};
    ptrdiff_t position = 2;
    for (unsigned i = 0; i < numbers && position > 0; i++) {
        position = get_number(&message->numbers[i], bytes, size, (size_t)position);
    }
    for (unsigned i = 0; i < texts && position > 0; i++) {
        position = get_text(&message->texts[i], bytes, size, (size_t)position);
    }
    return position;
}
