/* The player's link on a real serial line, the same code at both ends. A frame is a marker, its
   kind, its number, its size in two bytes and a check of those five; then the payload; then a
   CRC-32 of all that. Nothing is sent twice: damage ends the run, and says so. */
#pragma once

#include <pawl/harness/protocol.h>

enum { PAWL_FRAME_HEADER = 6, PAWL_FRAME_PAYLOAD_MAX = 2 * PAWL_MESSAGE_MAX, PAWL_FRAME_CRC = 4 };

typedef enum {
    PAWL_FRAME_CONNECT, /* From the host, over and over until the board accepts. */
    PAWL_FRAME_ACCEPT,  /* From the board, with its image's build id. */
    PAWL_FRAME_DATA,    /* Whole messages, or a whole reply. Each end numbers its own from 0. */
    PAWL_FRAME_REBOOT,  /* From the host: go to the boot loader. */

    /* What else a reader may say. */
    PAWL_FRAME_INCOMPLETE,
    PAWL_FRAME_DAMAGED, /* Also a byte between frames, or a data frame that is out of turn. */
} pawl_frame_kind;

typedef void pawl_frame_sink(uint8_t byte, void *context);

void pawl_frame_write(pawl_frame_kind kind, uint8_t number, const void *payload, size_t size,
                      pawl_frame_sink *put, void *context);

/* Zero is ready for the first frame. */
typedef struct {
    size_t position;
    uint8_t next_number;
    uint8_t header[PAWL_FRAME_HEADER];
    size_t size;
    uint8_t payload[PAWL_FRAME_PAYLOAD_MAX + PAWL_FRAME_CRC];
} pawl_frame_reader;

/* Takes the next byte of the line. A whole frame's payload lasts until the next call. */
pawl_frame_kind pawl_frame_read(pawl_frame_reader *reader, uint8_t byte);
