/* The faults that a chip raises for an instruction, and Unicorn does not. */
#pragma once

#include "thumb.h"

/* THUMB_LACKING or THUMB_SINGLE, if the one at `cpu.pc` must be checked as such; or else `kind`. */
thumb_kind usage_refine(thumb_kind kind, const uint16_t *code);

/* Returns false once it has raised one. Sets `base` for an instruction that moves several words. */
bool usage_check(thumb_kind kind, const uint16_t *code, bool can_jump, uint32_t *base);
