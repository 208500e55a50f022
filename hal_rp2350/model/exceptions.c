/* Exception entry and return, in the Secure state. Floating-point state is stacked at once, where
   the chip puts that off until the handler uses the FPU. */
#include "core.h"

enum { AT_PC = 6, AT_XPSR = 7, AT_S0 = 8, AT_FPSCR = 24, BASIC_WORDS = 8, EXTENDED_WORDS = 26 };
enum { XPSR_VECTOR = 0x1FF, XPSR_PADDED = 1 << 9, XPSR_SFPA = 1 << 20, XPSR_THUMB = 1 << 24 };
enum { CONTROL_PSP = 1 << 1, CONTROL_FPCA = 1 << 2, CONTROL_SFPA = 1 << 3 };
enum { CONTROL_STACKED = CONTROL_PSP | CONTROL_FPCA | CONTROL_SFPA };
enum { RETURN_TO_PSP = 1 << 2, RETURN_TO_THREAD = 1 << 3, RETURN_BASIC = 1 << 4 };

#define RETURN_FIXED_BITS 0xFFFFFFE1U

uint32_t stack_limits[STACK_COUNT];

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

static uint32_t frame_size(uint32_t exc_return)
{
    return 4 * (exc_return & RETURN_BASIC ? BASIC_WORDS : EXTENDED_WORDS);
}

/* Returns false if the frame does not fit. */
static bool push_frame(uint32_t exc_return, uint32_t xpsr, uint32_t return_address)
{
    const uint32_t limit = stack_limits[exc_return & RETURN_TO_PSP ? PROCESS_STACK : MAIN_STACK];
    const uint32_t before = cpu_get(UC_ARM_REG_SP);
    const uint32_t address = (before - frame_size(exc_return)) & ~7U;
    if (address < limit) {
        cpu_set(UC_ARM_REG_SP, limit);
        nvic_note_fault(FAULT_STACK_OVERFLOW, 0);
        return false;
    }
    uint32_t *frame = words_at(address, frame_size(exc_return), true);
    for (size_t i = 0; i < AT_PC; i++) {
        frame[i] = cpu_get(stacked[i]);
    }
    frame[AT_PC] = return_address;
    frame[AT_XPSR] = xpsr | XPSR_THUMB | (before & 4 ? XPSR_PADDED : 0);
    if (!(exc_return & RETURN_BASIC)) {
        for (int i = AT_S0; i < AT_FPSCR; i++) {
            frame[i] = cpu_get(UC_ARM_REG_S0 + i - AT_S0);
        }
        frame[AT_FPSCR] = cpu_get(UC_ARM_REG_FPSCR);
    }
    cpu_set(UC_ARM_REG_SP, address);
    return true;
}

uint32_t exception_enter(unsigned vector, uint32_t return_address)
{
    const uint32_t control = cpu_get(UC_ARM_REG_CONTROL);
    const uint32_t xpsr = cpu_get(UC_ARM_REG_XPSR) | (control & CONTROL_SFPA ? XPSR_SFPA : 0);
    const uint32_t thread_bits = RETURN_TO_THREAD | (control & CONTROL_PSP ? RETURN_TO_PSP : 0);
    const uint32_t exc_return = RETURN_FIXED_BITS | (xpsr & XPSR_VECTOR ? 0 : thread_bits) |
                                (control & CONTROL_FPCA ? 0 : RETURN_BASIC);
    if (!push_frame(exc_return, xpsr, return_address)) {
        vector = VECTOR_HARD_FAULT;
    }
    if (vector == VECTOR_HARD_FAULT && (nvic_is_active(vector) || nvic_is_active(VECTOR_NMI))) {
        model_halt("the core locks up: a fault inside the handler of a fault or of the NMI");
    }
    nvic_activate(vector);
    has_wake_event = true;
    cpu_set(UC_ARM_REG_LR, exc_return);
    cpu_set(UC_ARM_REG_CONTROL, control & ~(uint32_t)CONTROL_STACKED);
    cpu_set(UC_ARM_REG_XPSR_NZCVQG, XPSR_THUMB | vector);
    return *words_at(nvic_vector_table() + 4 * vector, 4, false) & ~1U;
}

static bool agrees(uint32_t exc_return, uint32_t xpsr)
{
    const uint32_t free_bits = RETURN_BASIC | (xpsr & XPSR_VECTOR ? 0 : RETURN_TO_PSP);
    return (exc_return & ~free_bits) ==
           (RETURN_FIXED_BITS | (xpsr & XPSR_VECTOR ? 0 : RETURN_TO_THREAD));
}

uint32_t exception_return(void)
{
    const uint32_t exc_return = cpu_get(UC_ARM_REG_PC) | 1;
    const int pointer = exc_return & RETURN_TO_PSP ? UC_ARM_REG_PSP : UC_ARM_REG_MSP;
    const uint32_t address = cpu_get(pointer);
    const uint32_t *frame = words_at(address, frame_size(exc_return), false);
    if (!agrees(exc_return, frame[AT_XPSR]) || !(frame[AT_XPSR] & XPSR_THUMB)) {
        model_halt("a handler returns with a value or to a frame that is not valid");
    }
    nvic_deactivate(cpu_get(UC_ARM_REG_IPSR));
    has_wake_event = true;
    for (size_t i = 0; i < AT_PC; i++) {
        cpu_set(stacked[i], frame[i]);
    }
    if (!(exc_return & RETURN_BASIC)) {
        for (int i = AT_S0; i < AT_FPSCR; i++) {
            cpu_set(UC_ARM_REG_S0 + i - AT_S0, frame[i]);
        }
        cpu_set(UC_ARM_REG_FPSCR, frame[AT_FPSCR]);
    }
    cpu_set(pointer, address + frame_size(exc_return) + (frame[AT_XPSR] & XPSR_PADDED ? 4 : 0));
    cpu_set(UC_ARM_REG_CONTROL, (cpu_get(UC_ARM_REG_CONTROL) & ~(uint32_t)CONTROL_STACKED) |
                                    (exc_return & RETURN_TO_PSP ? CONTROL_PSP : 0) |
                                    (exc_return & RETURN_BASIC ? 0 : CONTROL_FPCA) |
                                    (frame[AT_XPSR] & XPSR_SFPA ? CONTROL_SFPA : 0));
    cpu_set(UC_ARM_REG_XPSR_NZCVQG, frame[AT_XPSR]);
    return frame[AT_PC];
}
