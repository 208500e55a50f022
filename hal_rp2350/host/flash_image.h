/* An image as it lies in flash: one run of bytes from the start of flash on. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { FLASH_START = 0x10000000, FLASH_SIZE = 4 << 20 };

#define PICO2_ERROR g_quark_from_static_string("pawl-pico2")

/* Reads an ELF or a UF2 file. It refuses one that the boot ROM would not start. */
GByteArray *flash_image_read(const char *path, GError **error);

/* Whether the boot ROM would start these bytes. */
bool flash_image_boots(const uint8_t *flash, size_t size, GError **error);

GByteArray *flash_image_to_uf2(const GByteArray *flash);
