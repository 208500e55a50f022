#include "machine/exceptions.h"

#include "conflicts.h"
#include "engine.h"
#include "floors.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "mpu.h"

#include <glib.h>

enum { FRAME_S0 = FRAME_BASIC_WORDS, FRAME_FPSCR = 24, DEPTH_MAX = 15, USUAL_STACK_SIZE = 4096 };
enum { XPSR_VECTOR = 0x1FF, XPSR_SFPA = 1 << 20, XPSR_THUMB = 1 << 24 };
enum { XPSR_IT_OR_ICI = 0x0600FC00, XPSR_IT_ONLY = 0x06000C00, XPSR_ICI_SHIFT = 12 };

/* Those that only the Security Extension uses are set, as without it. */
#define RETURN_FIXED_BITS 0xFFFFFFE1U
#define RETURN_SECURITY_BITS 0x61U

#define HARDWARE_STACK_TOP (EXCEPTIONS_HARDWARE_STACK + EXCEPTIONS_HARDWARE_STACK_SIZE)

/* What exception_call keeps above its frame. */
typedef struct {
    uint32_t main_stack_pointer;
    uint32_t primask;
} hardware_extras;

/* Deeper handlers count as part of the last. */
static struct {
    uint32_t depth;
    uint32_t frame_tops[DEPTH_MAX];
} nesting;

void exceptions_start(void)
{
    state_add_history(&nesting, sizeof nesting);
    memory_map_ram((memory_range){EXCEPTIONS_HARDWARE_STACK, EXCEPTIONS_HARDWARE_STACK_SIZE});
    memory_wipe(HARDWARE_STACK_TOP - USUAL_STACK_SIZE, USUAL_STACK_SIZE);
}

void exceptions_reset(void)
{
    nesting.depth = 0;
    conflicts_follow_context();
}

unsigned exceptions_depth(void)
{
    return nesting.depth;
}

uint32_t exceptions_frame_top(void)
{
    const bool has_own_stack = nesting.depth && nesting.depth <= DEPTH_MAX;
    return has_own_stack ? nesting.frame_tops[nesting.depth - 1] : 0;
}

static bool fail(uint32_t status)
{
    cpu_fault = (cpu_fault_record){.status = status};
    return false;
}

/* ---- Frames ---- */

static void move_registers(uint32_t *frame, uint32_t exception_return, bool saves)
{
    static int names[FRAME_EXTENDED_WORDS] = {UC_ARM_REG_R0, UC_ARM_REG_R1,  UC_ARM_REG_R2,
                                              UC_ARM_REG_R3, UC_ARM_REG_R12, UC_ARM_REG_LR};
    void *places[FRAME_PC] = {frame, frame + 1, frame + 2, frame + 3, frame + 4, frame + 5};
    saves ? uc_reg_read_batch(engine, names, places, FRAME_PC)
          : uc_reg_write_batch(engine, names, places, FRAME_PC);
    for (int i = FRAME_S0; i <= FRAME_FPSCR && !(exception_return & RETURN_BASIC); i++) {
        const int name = i == FRAME_FPSCR ? UC_ARM_REG_FPSCR : UC_ARM_REG_S0 + i - FRAME_S0;
        saves ? uc_reg_read(engine, name, &frame[i]) : uc_reg_write(engine, name, &frame[i]);
    }
}

/* Within an IT block xPSR has no room to say where an instruction goes on, so it starts again. */
static uint32_t stacked_status(uint32_t control)
{
    const uint32_t it = cpu_it_bits();
    return engine_get(UC_ARM_REG_APSR) | XPSR_THUMB | cpu.vector |
           (control & CONTROL_SFPA ? XPSR_SFPA : 0) |
           (it ? it : (uint32_t)cpu.words_done << XPSR_ICI_SHIFT);
}

static bool push_frame(uint32_t address, uint32_t exception_return, uint32_t status)
{
    uint32_t frame[FRAME_EXTENDED_WORDS] = {0};
    move_registers(frame, exception_return, true);
    frame[FRAME_PC] = cpu.pc;
    frame[FRAME_XPSR] = status;
    return memory_write(address, frame, exception_frame_size(exception_return));
}

/* ---- Entry ---- */

/* Unicorn shows CONTROL only to privileged code, and a handler is that. */
static uint32_t become_handler(unsigned vector)
{
    engine_set(UC_ARM_REG_IEPSR, XPSR_THUMB | vector);
    return cpu.has_used_fpu ? engine_get(UC_ARM_REG_CONTROL) : cpu.control;
}

static uint32_t return_value_for(uint32_t control)
{
    const uint32_t thread_bits = RETURN_TO_THREAD | (control & CONTROL_PSP ? RETURN_TO_PSP : 0);
    return RETURN_FIXED_BITS | (cpu.vector ? 0 : thread_bits) |
           (control & CONTROL_FPCA ? 0 : RETURN_BASIC);
}

static void begin_handler(unsigned vector, uint32_t handler, uint32_t exception_return,
                          uint32_t control)
{
    if (control & ~(uint32_t)CONTROL_UNPRIVILEGED) {
        cpu.control &= CONTROL_UNPRIVILEGED;
        engine_set(UC_ARM_REG_CONTROL, cpu.control);
    }
    engine_set(UC_ARM_REG_LR, exception_return);
    cpu.pc = handler & ~1U;
    cpu.vector = (uint16_t)vector;
    cpu.words_done = 0;
    cpu_history.step++;
    if (nesting.depth++ < DEPTH_MAX) {
        nesting.frame_tops[nesting.depth - 1] =
            vector == VECTOR_HARDWARE ? 0 : engine_get(UC_ARM_REG_SP);
    }
    nvic_activate(vector);
    conflicts_follow_context();
}

bool exception_enter(unsigned vector)
{
    engine_seize();
    const uint32_t before = engine_get(UC_ARM_REG_SP);
    const bool is_on_psp = !cpu.vector && cpu.control & CONTROL_PSP;
    const uint32_t limit = cpu.stack_limits[is_on_psp];
    const uint32_t control =
        become_handler(vector) & (nvic_stacks_fpu() ? ~0U : ~(uint32_t)CONTROL_FPCA);
    const uint32_t exception_return = return_value_for(control);
    const uint32_t address = (before - exception_frame_size(exception_return)) & ~7U;
    const uint32_t status = stacked_status(control) | (before & 4 ? XPSR_PADDED : 0);
    const bool fits =
        floors_allow(before, address) && !(cpu.is_protected && mpu_objection(address, MPU_WRITE));
    if (!(fits && push_frame(address, exception_return, status)) && vector != VECTOR_HARD_FAULT) {
        become_handler(cpu.vector);
        return fail(fits ? PAWL_CFSR_STACKING : PAWL_CFSR_STACK_OVERFLOW);
    }
    engine_set(is_on_psp ? UC_ARM_REG_PSP : UC_ARM_REG_SP, fits ? address : limit);
    cpu.has_event = true;
    cpu.has_reservation = false;
    begin_handler(vector, memory_word(nvic_vector_table() + 4 * vector), exception_return, control);
    return true;
}

void exception_call(uint32_t function, uint32_t first, uint32_t second)
{
    engine_seize();
    /* The machine looks into firmware that has failed in such a call, by another. */
    const uint32_t top = cpu.vector == VECTOR_HARDWARE
                             ? EXCEPTIONS_HARDWARE_STACK + EXCEPTIONS_HARDWARE_STACK_SIZE / 4
                             : HARDWARE_STACK_TOP;
    const uint32_t control = become_handler(VECTOR_HARDWARE);
    const uint32_t exception_return = return_value_for(control);
    const hardware_extras extras = {engine_get(UC_ARM_REG_SP),
                                    cpu.primask | (uint32_t)cpu.words_done << 8};
    const uint32_t address = top - (uint32_t)sizeof extras - exception_frame_size(exception_return);
    memory_write(top - (uint32_t)sizeof extras, &extras, sizeof extras);
    push_frame(address, exception_return, stacked_status(control));
    engine_set(UC_ARM_REG_SP, address);
    engine_set(UC_ARM_REG_PRIMASK, cpu.primask = 1);
    engine_set(UC_ARM_REG_R0, first);
    engine_set(UC_ARM_REG_R1, second);
    begin_handler(VECTOR_HARDWARE, function, exception_return, control);
}

/* ---- Return ---- */

static bool agrees(uint32_t exception_return, uint32_t status)
{
    const bool to_thread = !(status & XPSR_VECTOR);
    const uint32_t free_bits =
        RETURN_BASIC | RETURN_SECURITY_BITS | (to_thread ? RETURN_TO_PSP : 0);
    return status & XPSR_THUMB &&
           (exception_return | free_bits) ==
               (RETURN_FIXED_BITS | free_bits | (to_thread ? RETURN_TO_THREAD : 0));
}

static void end_hardware_call(uint32_t frame_address, uint32_t frame_size)
{
    hardware_extras extras;
    memory_read(frame_address + frame_size, &extras, sizeof extras);
    memory_wipe(frame_address, frame_size + (uint32_t)sizeof extras);
    engine_set(UC_ARM_REG_SP, extras.main_stack_pointer);
    engine_set(UC_ARM_REG_PRIMASK, cpu.primask = extras.primask & 1);
    cpu.words_done = (uint8_t)(extras.primask >> 8);
}

static void end_handler(int pointer, uint32_t frame_address, uint32_t frame_size, uint32_t status)
{
    const uint32_t size = frame_size + (status & XPSR_PADDED ? 4 : 0);
    if (conflict_records) {
        memory_wipe(frame_address, size);
    }
    engine_set(pointer, frame_address + size);
    cpu.words_done = status & XPSR_IT_ONLY ? 0 : status >> XPSR_ICI_SHIFT & 0xF;
    cpu.has_event = true;
    cpu.has_reservation = false;
    if (cpu.faultmask && cpu.vector != VECTOR_NMI) {
        engine_set(UC_ARM_REG_FAULTMASK, cpu.faultmask = 0);
    }
}

bool exception_return(void)
{
    engine_seize();
    const uint32_t exception_return = engine_get(UC_ARM_REG_PC) | 1;
    const bool is_hardware = cpu.vector == VECTOR_HARDWARE;
    const int pointer =
        exception_return & RETURN_TO_PSP && !is_hardware ? UC_ARM_REG_PSP : UC_ARM_REG_SP;
    const uint32_t address = engine_get(pointer);
    const uint32_t size = exception_frame_size(exception_return);
    uint32_t frame[FRAME_EXTENDED_WORDS];
    if (!cpu.vector) {
        cpu.pc = exception_return & ~1U;
        return fail(PAWL_CFSR_FETCH);
    }
    if (!memory_read(address, frame, size)) {
        return fail(PAWL_CFSR_UNSTACKING);
    }
    const uint32_t status = frame[FRAME_XPSR];
    if (!agrees(exception_return, status)) {
        return fail(PAWL_CFSR_INVALID_RETURN);
    }
    move_registers(frame, exception_return, false);
    is_hardware ? end_hardware_call(address, size) : end_handler(pointer, address, size, status);

    const uint8_t control =
        (cpu.control & CONTROL_UNPRIVILEGED) | (exception_return & RETURN_TO_PSP ? CONTROL_PSP : 0);
    if (control != cpu.control || cpu.has_used_fpu) {
        cpu.control = control;
        engine_set(UC_ARM_REG_CONTROL, control | (status & XPSR_SFPA ? CONTROL_SFPA : 0) |
                                           (exception_return & RETURN_BASIC ? 0 : CONTROL_FPCA));
    }
    engine_set(UC_ARM_REG_XPSR_NZCVQG, status & ~(uint32_t)XPSR_IT_OR_ICI);
    nvic_deactivate(cpu.vector);
    cpu.vector = status & XPSR_VECTOR;
    cpu.pc = frame[FRAME_PC] & ~1U;
    cpu_history.step++;
    nesting.depth--;
    conflicts_follow_context();
    return true;
}
