#include "frame.h"

enum { MARKER = 0xF5 }; /* No UTF-8 text holds it. */
enum { AT_MARKER, AT_KIND, AT_NUMBER, AT_SIZE_LOW, AT_SIZE_HIGH, AT_CHECK };

/* The CRC of zlib and Ethernet, four bits at a time. */
static uint32_t extend_crc(uint32_t crc, const uint8_t *bytes, size_t size)
{
    static const uint32_t remainders[16] = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
        0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
        0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        crc = crc >> 4 ^ remainders[crc & 0xF];
        crc = crc >> 4 ^ remainders[crc & 0xF];
    }
    return ~crc;
}

static uint32_t frame_crc(const uint8_t *header, const uint8_t *payload, size_t size)
{
    return extend_crc(extend_crc(0, header, PAWL_FRAME_HEADER), payload, size);
}

/* Without it, a damaged size would have the reader wait for bytes that never come. */
static uint8_t header_check(const uint8_t *header)
{
    return header[AT_MARKER] ^ header[AT_KIND] ^ header[AT_NUMBER] ^ header[AT_SIZE_LOW] ^
           header[AT_SIZE_HIGH];
}

void pawl_frame_write(pawl_frame_kind kind, uint8_t number, const void *payload, size_t size,
                      pawl_frame_sink *put, void *context)
{
    uint8_t header[PAWL_FRAME_HEADER] = {MARKER, kind, number, (uint8_t)size, (uint8_t)(size >> 8)};
    header[AT_CHECK] = header_check(header);
    const uint32_t crc = frame_crc(header, payload, size);
    for (size_t i = 0; i < PAWL_FRAME_HEADER; i++) {
        put(header[i], context);
    }
    for (size_t i = 0; i < size; i++) {
        put(((const uint8_t *)payload)[i], context);
    }
    for (size_t i = 0; i < PAWL_FRAME_CRC; i++) {
        put((uint8_t)(crc >> 8 * i), context);
    }
}

static bool take_header(pawl_frame_reader *reader)
{
    const uint8_t *header = reader->header;
    reader->size = header[AT_SIZE_LOW] | (size_t)header[AT_SIZE_HIGH] << 8;
    return header[AT_CHECK] == header_check(header) && header[AT_KIND] <= PAWL_FRAME_REBOOT &&
           reader->size <= PAWL_FRAME_PAYLOAD_MAX;
}

static pawl_frame_kind judge(pawl_frame_reader *reader)
{
    uint32_t crc = 0;
    for (size_t i = 0; i < PAWL_FRAME_CRC; i++) {
        crc |= (uint32_t)reader->payload[reader->size + i] << 8 * i;
    }
    const pawl_frame_kind kind = reader->header[AT_KIND];
    if (crc != frame_crc(reader->header, reader->payload, reader->size) ||
        (kind == PAWL_FRAME_DATA && reader->header[AT_NUMBER] != reader->next_number++)) {
        return PAWL_FRAME_DAMAGED;
    }
    return kind;
}

pawl_frame_kind pawl_frame_read(pawl_frame_reader *reader, uint8_t byte)
{
    const size_t position = reader->position++;
    if (position < PAWL_FRAME_HEADER) {
        reader->header[position] = byte;
        if ((position == AT_MARKER && byte != MARKER) ||
            (position == AT_CHECK && !take_header(reader))) {
            reader->position = 0;
            return PAWL_FRAME_DAMAGED;
        }
        return PAWL_FRAME_INCOMPLETE;
    }
    reader->payload[position - PAWL_FRAME_HEADER] = byte;
    if (reader->position < PAWL_FRAME_HEADER + reader->size + PAWL_FRAME_CRC) {
        return PAWL_FRAME_INCOMPLETE;
    }
    reader->position = 0;
    return judge(reader);
}
