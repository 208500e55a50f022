/* What a transfer has to tell, on any peripheral.

       PAWL_AWAIT(pawl_i2c_read(&self->sensor, self->data, 2));
       puts(pawl_io_ok() ? "read" : pawl_io_describe(pawl_outcome()));
*/
#pragma once

#include <pawl/task.h>

PAWL_BEGIN_DECLS

/* A transfer's pawl_outcome. That of a timeout is 0, so it never reads as success. */
typedef enum {
    PAWL_IO_UNFINISHED, /* It timed out, or lost a select. */
    PAWL_IO_OK,
    PAWL_IO_NO_DEVICE, /* Nothing acknowledged the address. */
    PAWL_IO_REFUSED,   /* The device did not acknowledge a byte. */
    PAWL_IO_STUCK,     /* Something holds a line of the bus low. */
    PAWL_IO_MISMATCH,  /* Storage does not hold what was written: it was not erased, or is worn. */
} pawl_io_result;

/* Straight after the await of a transfer, alone or under pawl_within or pawl_before. */
#define pawl_io_ok() (pawl_outcome() == PAWL_IO_OK)

/* "ok", "no device", and so on. */
const char *pawl_io_describe(unsigned result);

/* ---- What the buses' headers are made of ---- */

/* It writes a head. Then it moves a body, which has bytes to write, room to read into, or both. */
typedef struct {
    const uint8_t *head;
    const uint8_t *out;
    uint8_t *in;
    uint16_t head_size, size;
} pawl_transfer;

PAWL_END_DECLS
