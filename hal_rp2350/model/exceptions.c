/* Exception entry and return, on the main stack and without the FPU. */
#include "core.h"

enum { AT_PC = 6, AT_XPSR = 7, FRAME_WORDS = 8, FRAME_SIZE = 4 * FRAME_WORDS };
enum { XPSR_VECTOR = 0x1FF, XPSR_PADDED = 1 << 9, XPSR_THUMB = 1 << 24 };

#define RETURN_TO_HANDLER 0xFFFFFFF1U
#define RETURN_TO_THREAD 0xFFFFFFF9U

uint32_t stack_limit;

static const int stacked[AT_PC] = {UC_ARM_REG_R0, UC_ARM_REG_R1,  UC_ARM_REG_R2,
                                   UC_ARM_REG_R3, UC_ARM_REG_R12, UC_ARM_REG_LR};

static uint32_t *words_at(uint32_t address, uint32_t size, bool writes)
{
    uint8_t *memory = bus_memory(address, size, writes);
    if (!memory || address % 4) {
        model_halt("the core locks up: its stack or its vector table is not in memory");
    }
    return (uint32_t *)memory;
}

/* Returns false if the frame does not fit. */
static bool push_frame(uint32_t xpsr, uint32_t return_address)
{
    const uint32_t before = cpu_get(UC_ARM_REG_SP);
    const uint32_t address = (before - FRAME_SIZE) & ~7U;
    if (address < stack_limit) {
        cpu_set(UC_ARM_REG_SP, stack_limit);
        nvic_note_fault(FAULT_STACK_OVERFLOW, 0);
        return false;
    }
    uint32_t *frame = words_at(address, FRAME_SIZE, true);
    for (size_t i = 0; i < AT_PC; i++) {
        frame[i] = cpu_get(stacked[i]);
    }
    frame[AT_PC] = return_address;
    frame[AT_XPSR] = xpsr | XPSR_THUMB | (before & 4 ? XPSR_PADDED : 0);
    cpu_set(UC_ARM_REG_SP, address);
    return true;
}

uint32_t exception_enter(unsigned vector, uint32_t return_address)
{
    const uint32_t xpsr = cpu_get(UC_ARM_REG_XPSR);
    if (!push_frame(xpsr, return_address)) {
        vector = VECTOR_HARD_FAULT;
    }
    if (vector == VECTOR_HARD_FAULT && (nvic_is_active(vector) || nvic_is_active(VECTOR_NMI))) {
        model_halt("the core locks up: a fault inside the handler of a fault or of the NMI");
    }
    nvic_activate(vector);
    has_wake_event = true;
    cpu_set(UC_ARM_REG_LR, xpsr & XPSR_VECTOR ? RETURN_TO_HANDLER : RETURN_TO_THREAD);
    cpu_set(UC_ARM_REG_XPSR_NZCVQG, XPSR_THUMB | vector);
    return *words_at(nvic_vector_table() + 4 * vector, 4, false) & ~1U;
}

uint32_t exception_return(void)
{
    nvic_deactivate(cpu_get(UC_ARM_REG_IPSR));
    has_wake_event = true;
    const uint32_t address = cpu_get(UC_ARM_REG_SP);
    const uint32_t *frame = words_at(address, FRAME_SIZE, false);
    for (size_t i = 0; i < AT_PC; i++) {
        cpu_set(stacked[i], frame[i]);
    }
    cpu_set(UC_ARM_REG_SP, address + FRAME_SIZE + (frame[AT_XPSR] & XPSR_PADDED ? 4 : 0));
    cpu_set(UC_ARM_REG_XPSR_NZCVQG, frame[AT_XPSR]);
    return frame[AT_PC];
}
