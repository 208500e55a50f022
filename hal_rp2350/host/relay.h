/* The host's end of the framed link, for a program that `pawl` starts in an emulator's place. It
   passes the board's messages on to `pawl`, and frames the replies. Every run ends in here, with
   a verdict and the end of the program. */
#pragma once

#include "../link/frame.h"

#include <glib.h>
#include <pawl/check.h>

/* The board must prove that it runs this image. What the relay sends, it appends to `to_board`. */
void relay_start(const GByteArray *flash, GByteArray *to_board);

/* Sends a frame that has no payload. */
void relay_send(pawl_frame_kind kind, GByteArray *to_board);
bool relay_is_accepted(void);

/* Takes bytes from the board. After a question it waits for the reply. */
void relay_hear(const uint8_t *bytes, size_t size);

/* Whether the firmware has begun, and so can tell its own post-mortem. */
bool relay_is_playing(void);

/* However the run ends from now on, it has failed for this reason, which must last. */
void relay_overrule(const char *reason);

/* These speak for a board that cannot. The first is bad set-up, the second a failed test. */
_Noreturn void relay_refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void relay_fail(pawl_fault fault, const char *format, ...) G_GNUC_PRINTF(2, 3);
