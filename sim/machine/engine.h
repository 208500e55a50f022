/* Unicorn, on a stack of its own. Its hooks pause it by going back to the caller's stack, which
   costs far less than a stop and a start. Only the CPU's own files use this. */
#pragma once

#include "machine/cpu.h"
#include "machine/memory.h"

#include <unicorn/unicorn.h>

extern uc_engine *engine;

/* Traps that never leave cpu_run. */
#define ENGINE_DEVICE ((cpu_trap)CPU_TRAPS)
#define ENGINE_SKIP ((cpu_trap)(CPU_TRAPS + 1))

void engine_open(void);

/* Runs up to the next pause: from where it paused, or from `cpu.pc` if it was seized since. */
cpu_trap engine_run(void);

/* In a hook. Unicorn can be sent elsewhere only between instructions, and outside IT blocks.
   Returns false if the engine was seized meanwhile, and the instruction in hand is void. */
bool engine_pause(cpu_trap trap, bool can_jump);

/* Voids the instruction in hand, so that registers and `cpu.pc` may be changed. Where Unicorn
   cannot jump, it is run on to where it can, with no effect on memory, and its registers are put
   back. */
void engine_seize(void);

/* The same for a caller that replaces all registers. */
void engine_abandon(void);

/* While it runs on like that. The hook before each instruction then calls the second. */
extern bool engine_is_discarding;
void engine_end_discarding(void);

bool engine_is_seized(void);

/* Refuses to go on if Unicorn could not map the range. */
void engine_require_mapped(uc_err error, memory_range range);

static inline uint32_t engine_get(int name)
{
    uint32_t value;
    uc_reg_read(engine, name, &value);
    return value;
}

static inline void engine_set(int name, uint32_t value)
{
    uc_reg_write(engine, name, &value);
}

/* Unicorn's name for a register of <thumb.h>. */
static inline int engine_register(unsigned number)
{
    static const int named[] = {UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_PC};
    return number <= 12  ? UC_ARM_REG_R0 + (int)number
           : number < 16 ? named[number - 13]
                         : UC_ARM_REG_S0 + (int)number - 16;
}

/* ---- cpu.c, for the other hooks ---- */

/* Returns false if the instruction is void. */
bool cpu_pass_point(cpu_trap kind, bool is_point, bool can_jump);
void cpu_raise_fault(uint32_t status, uint32_t address, bool can_jump);

/* Raises a fault in those words, unless they are null. Returns whether they are. */
bool cpu_heed(const char *objection, bool can_jump);
