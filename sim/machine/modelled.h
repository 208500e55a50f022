/* Accesses to registers that a test models. They trap, and get what <machine/models.h> answers. */
#pragma once

#include "access.h"

bool modelled_has(const access_record *wanted);
uint32_t modelled_access(access_record wanted);
