/* The frame reader of the host and the board delivers what was written, and nothing else. */
#include "fuzz.h"

#include "link/frame.h"

/* Whatever it delivers is a sound frame that has just been on the line, in its turn. Damage
   ends a run, so only those before it count: a payload may itself look like a frame. */
static unsigned count_frames(const uint8_t *line, size_t size)
{
    g_autofree pawl_frame_reader *reader = g_new0(pawl_frame_reader, 1);
    unsigned count = 0;
    bool is_damaged = false;
    for (size_t i = 0; i < size; i++) {
        const uint8_t due = reader->next_number;
        const pawl_frame_kind kind = pawl_frame_read(reader, line[i]);
        is_damaged |= kind == PAWL_FRAME_DAMAGED;
        if (kind < PAWL_FRAME_INCOMPLETE) {
            g_autoptr(GByteArray) frame = g_byte_array_new();
            pawl_frame_write(kind, kind == PAWL_FRAME_DATA ? due : reader->header[2],
                             reader->payload, reader->size, fuzz_append, frame);
            require(frame->len <= i + 1);
            require(!memcmp(line + i + 1 - frame->len, frame->data, frame->len));
            count += !is_damaged;
        }
    }
    return count;
}

/* All frames arrive, and one flipped bit loses some. */
static void check_written_frames(fuzz_input input)
{
    const size_t place = fuzz_take_number(&input, 2);
    g_autoptr(GByteArray) line = g_byte_array_new();
    unsigned count = 0;
    for (uint8_t number = 0; input.size; count++) {
        const pawl_frame_kind kind = fuzz_take_number(&input, 1) % PAWL_FRAME_INCOMPLETE;
        const size_t size = fuzz_take_number(&input, 2) % (PAWL_FRAME_PAYLOAD_MAX + 1);
        const fuzz_input payload = fuzz_take(&input, size);
        pawl_frame_write(kind, number, payload.bytes, payload.size, fuzz_append, line);
        number += kind == PAWL_FRAME_DATA;
    }
    require(count_frames(line->data, line->len) == count);
    if (count) {
        line->data[place / 8 % line->len] ^= 1 << place % 8;
        require(count_frames(line->data, line->len) < count);
    }
}

void fuzz_one(fuzz_input input)
{
    count_frames(input.bytes, input.size);
    check_written_frames(input);
}
