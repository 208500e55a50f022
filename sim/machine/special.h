/* Follows CPS and MSR in `cpu`, so that the machine need not ask Unicorn for its masks and limits.
 */
#pragma once

#include "thumb.h"

/* Whatever is to preempt must do so before a mask goes up. */
bool special_may_raise_mask(thumb_kind kind, const uint16_t *code);

/* CPS */
void special_change_state(uint16_t code);

/* MSR. Returns whether Unicorn is about to keep bits of BASEPRI that the chip lacks. */
bool special_move(const uint16_t *code);
