/* Registers that a test models with Thumb code, which may lie in any memory that holds code.

   Unicorn cannot run a function in the midst of an instruction. So the instruction is given up, the
   model runs as hardware, and the instruction then runs again with the model's answer. Nothing can
   come between the three. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t base, size;
    uint32_t read, write; /* Functions, as for pawl_test_registers; or 0. */
} register_model;

/* It hides earlier ones where it overlaps them. It refuses addresses at which there is no RAM and
   no plain memory for peripherals. A reset keeps it. */
void models_add(register_model added);

/* ---- Within the machine ---- */

extern uint32_t models_count;

void models_start(void);
void models_reset(void);

/* The function for that access of the running code, or 0 if it goes to memory. */
uint32_t models_find(uint32_t address, unsigned size, bool is_write);
bool models_cover(uint32_t address);

/* At CPU_MODEL_ACCESS. */
void models_call(void);

/* Whether a model runs. If so, models_return serves CPU_EXCEPTION_RETURN; false is a fault. */
bool models_is_running(void);
bool models_return(void);

/* Whether the instruction in hand runs again, and has yet to take what the model has returned. */
bool models_has_answer(void);
uint32_t models_take_answer(void);

/* Whether the CPU is within an access, which is one step to whoever looks for loops. A model that
   runs for very long is a loop of its own. */
bool models_is_mid_access(void);
