/* The drive that an RP2350's boot loader shows. */
#pragma once

#include "base/error.h"

/* One name for each board that is in its boot loader: a block device, mounted or not. With
   PAWL_PICO2_DRIVE set, it is that folder alone, if it holds an RP2350's drive. */
GPtrArray *drives_find(void);

/* Its folder. The error may pass: a desktop takes a moment to mount a drive. */
char *drive_mount(const char *drive, GError **error);

/* The board restarts with the last block, so only the drive's going shows that it has taken it. */
bool drive_write(const char *folder, const GByteArray *uf2, GError **error);
