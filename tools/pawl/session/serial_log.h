/* All of a run's serial output. All but the latest is kept on disk, so memory does not grow with a
   run's length. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *file;    /* Null until the tail has been full. */
    GString *tail; /* What follows the file's part. Null until there is output. */
    uint64_t size;
} serial_log;

bool serial_log_append(serial_log *log, const char *bytes, size_t size, GError **error);

/* Up to `size` bytes from `offset` on. */
GString *serial_log_read(const serial_log *log, uint64_t offset, size_t size);

/* For a copy of the run. Both write the same bytes to the same places, so they share the file. */
bool serial_log_fork(const serial_log *log, serial_log *copy);

void serial_log_clear(serial_log *log);
