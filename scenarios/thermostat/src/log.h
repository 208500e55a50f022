/* A log in an SPI flash. It starts afresh at each boot, and wraps at the flash's end. */
#pragma once

#include <pawl/pawl.h>

typedef struct {
    int8_t degrees;
    uint8_t percent;
} log_entry;

void log_start(pawl_spi_device flash);

/* It does not wait. An entry for which the flash is too slow is dropped. */
void log_add(log_entry entry);
