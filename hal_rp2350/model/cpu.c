/* Runs the core. A hook before each instruction keeps the time, and stops Unicorn for all that it
   cannot do itself: exceptions, faults and sleep. */
#include "../host/flash_image.h"
#include "core.h"

enum { CYCLES_PER_INSTRUCTION = 2, THUMB = 1, PERIPHERALS = 0x40000000, SIO = (int)0xD0000000 };
enum { YIELD = 0xBF10, WFE = 0xBF20, WFI = 0xBF30, SEV = 0xBF40, SYSTEM_REGISTER_MSPLIM = 0x0A };
enum { CPSIE_I = 0xB662, BARRIER = 0xF3BF, ISB_SY = 0x8F6F };

/* So many instructions behind a CPSIE may still see the mask, unless an ISB comes first. */
enum { STALE_MASK_INSTRUCTIONS = 2 };

/* The numbers that Unicorn's interrupt hook takes over from QEMU. */
enum {
    QEMU_SVC = 2,
    QEMU_DATA_ABORT = 4,
    QEMU_RETURN = 8,
    QEMU_INVALID_STATE = 18,
    QEMU_STACK_OVERFLOW = 19
};

typedef enum {
    STOP_UNASKED,
    STOP_TO_LOOK,
    STOP_AT_HINT,
    STOP_TO_RETURN,
    STOP_AT_FAULT
} stop_reason;

uc_engine *engine;
bool has_wake_event;
uint64_t attention_ps;
uint64_t slept_ps;

uint8_t flash_memory[FLASH_SIZE] __attribute__((aligned(4096)));
uint8_t ram[RAM_SIZE] __attribute__((aligned(4096)));

static struct {
    uint32_t pc;
    stop_reason stop;
    uint32_t it_start, it_size; /* The instructions of the latest IT block. */
    uint64_t stale_mask_until_ps;
    bool may_hold_monitor;
    bool wants_fault, wants_reset;
    bool hid_rom;
} cpu;

uint32_t cpu_get(int name)
{
    uint32_t value = 0;
    uc_reg_read(engine, name, &value);
    return value;
}

void cpu_set(int name, uint32_t value)
{
    uc_reg_write(engine, name, &value);
}

uint32_t cpu_pc(void)
{
    return cpu.pc;
}

void cpu_request_fault(void)
{
    cpu.wants_fault = true;
    attention_ps = 0;
}

void cpu_request_chip_reset(void)
{
    cpu.wants_reset = true;
    attention_ps = 0;
}

static void stop(stop_reason reason)
{
    cpu.stop = reason;
    uc_emu_stop(engine);
}

static void fault(uint32_t status, uint32_t address)
{
    nvic_note_fault(status, address);
    stop(STOP_AT_FAULT);
}

static const uint16_t *code_at(uint32_t address)
{
    return (const uint16_t *)(address < RAM_START ? flash_memory + (address - FLASH_START)
                                                  : ram + (address - RAM_START));
}

static uint32_t numbered_register(unsigned number)
{
    return cpu_get(number <= 12 ? UC_ARM_REG_R0 + (int)number : UC_ARM_REG_LR);
}

static void note_it_block(const uint16_t *code)
{
    cpu.it_start = cpu.pc + 2;
    cpu.it_size = 0;
    for (int left = 4 - __builtin_ctz(code[0]); left; left--) {
        cpu.it_size += code[1 + cpu.it_size / 2] >= 0xE800 ? 4 : 2;
    }
}

static void inspect(const uint16_t *code)
{
    switch (code[0] >> 8) {
    case 0xBF:
        if (code[0] & 0xF) {
            note_it_block(code);
        } else if (code[0] >= YIELD && code[0] <= SEV) {
            stop(STOP_AT_HINT);
        }
        break;
    case 0xB6: /* CPS */
        attention_ps = 0;
        if (code[0] == CPSIE_I) {
            cpu.stale_mask_until_ps =
                chip.now_ps + chip.cycle_ps * CYCLES_PER_INSTRUCTION * STALE_MASK_INSTRUCTIONS;
        }
        break;
    case 0xF3:
        if ((code[0] & 0xFFF0) == 0xF380 && (code[1] & 0xD000) == 0x8000) { /* MSR */
            attention_ps = 0;
            if ((code[1] & 0xFE) == SYSTEM_REGISTER_MSPLIM) { /* PSPLIM is the next. */
                stack_limits[code[1] & 1] = numbered_register(code[0] & 0xF) & ~7U;
            }
        } else if (code[0] == BARRIER && code[1] == ISB_SY) {
            cpu.stale_mask_until_ps = 0;
        }
        break;
    case 0xFB: /* SDIV and UDIV */
        if ((code[0] & 0xFFD0) == 0xFB90 && nvic_traps_division() &&
            !numbered_register(code[1] & 0xF)) {
            fault(FAULT_DIVISION, 0);
        }
        break;
    case 0xEC ... 0xEE: /* The FPU is coprocessors 10 and 11. */
    case 0xFE:
        if ((code[1] & 0x0E00) == 0x0A00 && !nvic_fpu_is_on()) {
            fault(FAULT_NO_FPU, 0);
        }
        break;
    case 0xE8: /* The exclusive loads are among these. */
        cpu.may_hold_monitor |= (code[0] & 0xFF70) == 0xE850;
        break;
    default:
        break;
    }
}

static bool must_stop(void)
{
    events_run_due();
    if (gdb_is_attached) {
        gdb_note_instruction(cpu.pc);
        attention_ps = 0;
    }
    if (cpu.pc - cpu.it_start < cpu.it_size) {
        attention_ps = 0; /* Unicorn cannot stop in here. */
        return false;
    }
    return cpu.wants_fault || cpu.wants_reset || cpu.hid_rom != nvic_mpu_hides_rom() ||
           gdb_wants_stop() || nvic_due_vector(true);
}

static void before_instruction(uc_engine *unused G_GNUC_UNUSED, uint64_t address,
                               uint32_t size G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    if (cpu.stop) {
        return;
    }
    cpu.pc = (uint32_t)address;
    if (chip.now_ps >= attention_ps && must_stop()) {
        stop(STOP_TO_LOOK);
        return;
    }
    chip.now_ps += CYCLES_PER_INSTRUCTION * chip.cycle_ps;
    inspect(code_at(cpu.pc));
}

static void serve_svc(uint32_t next)
{
    if (rom_serve_call(next)) {
        return;
    }
    require(chip.now_ps > cpu.stale_mask_until_ps,
            "an SVC follows CPSIE with no ISB, and may fault as if still masked");
    if (nvic_call_supervisor()) {
        cpu.pc = next;
        stop(STOP_TO_LOOK);
    } else {
        fault(0, 0);
    }
}

static void on_exception(uc_engine *unused G_GNUC_UNUSED, uint32_t number, void *data G_GNUC_UNUSED)
{
    if (number == QEMU_RETURN) {
        stop(STOP_TO_RETURN);
    } else if (cpu.stop) {
        uc_emu_stop(engine); /* The end of the model's own routine. */
    } else if (number == QEMU_SVC) {
        serve_svc(cpu_get(UC_ARM_REG_PC));
    } else {
        fault(number == QEMU_STACK_OVERFLOW  ? FAULT_STACK_OVERFLOW
              : number == QEMU_INVALID_STATE ? FAULT_INVALID_STATE
              : number == QEMU_DATA_ABORT    ? FAULT_UNALIGNED
                                             : FAULT_UNDEFINED,
              0);
    }
}

static bool on_bad_access(uc_engine *unused G_GNUC_UNUSED, uc_mem_type type, uint64_t address,
                          int size G_GNUC_UNUSED, int64_t value G_GNUC_UNUSED,
                          void *data G_GNUC_UNUSED)
{
    const bool fetches = type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT;
    if (!cpu.stop) {
        cpu.pc = fetches ? (uint32_t)address : cpu.pc;
        fault(fetches ? FAULT_FETCH : FAULT_ACCESS, (uint32_t)address);
    }
    return false;
}

static uint64_t on_read(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size, void *base)
{
    return bus_read((uint32_t)(GPOINTER_TO_SIZE(base) + offset), size);
}

static void on_write(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size,
                     uint64_t value, void *base)
{
    bus_write((uint32_t)(GPOINTER_TO_SIZE(base) + offset), size, (uint32_t)value);
}

static void map_registers(uint32_t start)
{
    enum { SPAN = 0x20000000 };
    uc_mmio_map(engine, start, SPAN, on_read, GSIZE_TO_POINTER(start), on_write,
                GSIZE_TO_POINTER(start));
}

static void open_engine(void)
{
    const uc_err error = uc_open(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS, &engine);
    if (error) {
        model_halt(uc_strerror(error));
    }
    uc_ctl_set_cpu_model(engine, UC_CPU_ARM_CORTEX_M33);
    uc_ctl_exits_enable(engine); /* With none listed, only the hooks stop it. */
    rom_map();
    uc_mem_map_ptr(engine, FLASH_START, FLASH_SIZE, UC_PROT_READ | UC_PROT_EXEC, flash_memory);
    uc_mem_map_ptr(engine, RAM_START, RAM_SIZE, UC_PROT_ALL, ram);
    map_registers(PERIPHERALS);
    map_registers(SIO);

    uc_hook hook;
    uc_hook_add(engine, &hook, UC_HOOK_CODE, before_instruction, NULL, FLASH_START,
                RAM_START + RAM_SIZE);
    uc_hook_add(engine, &hook, UC_HOOK_INTR, on_exception, NULL, 1, 0);
    uc_hook_add(engine, &hook, UC_HOOK_MEM_INVALID, on_bad_access, NULL, 1, 0);
    translations_watch();
}

/* The state in which the boot ROM hands over. RAM holds no zeros to rely on. */
static void reset_chip(uc_context *first_state)
{
    uc_context_restore(engine, first_state);
    bus_reset(ALL_BLOCKS);
    memset(ram, 0xA5, RAM_SIZE);
    const uint32_t *vectors = (const uint32_t *)flash_memory;
    cpu_set(UC_ARM_REG_SP, vectors[0]);
    cpu = (typeof(cpu)){.pc = vectors[1] & ~(uint32_t)THUMB, .hid_rom = cpu.hid_rom};
    memset(stack_limits, 0, sizeof stack_limits);
}

static bool is_awake(uint16_t hint)
{
    return cpu.wants_fault || cpu.wants_reset || (hint == WFE && has_wake_event) ||
           nvic_due_vector(hint == WFE);
}

static void sleep_until_event(void)
{
    const uint64_t until_ps = MAX(chip.now_ps, events_next_ps());
    if (until_ps == NEVER) {
        model_halt("the core sleeps, and nothing is left to wake it");
    }
    slept_ps += until_ps - chip.now_ps;
    chip.now_ps = until_ps;
    events_run_due();
}

static void take_hint(uint16_t hint)
{
    cpu.pc += 2;
    if (hint == WFE || hint == WFI) {
        while (!is_awake(hint)) {
            sleep_until_event();
        }
    }
    has_wake_event = hint == SEV || (hint != WFE && has_wake_event);
}

static void switch_context(uint32_t pc)
{
    if (cpu.may_hold_monitor) {
        cpu.may_hold_monitor = false;
        rom_clear_exclusive_monitor();
    }
    cpu.pc = pc;
}

static void run_until_stopped(void)
{
    if (cpu.hid_rom != nvic_mpu_hides_rom()) {
        cpu.hid_rom = !cpu.hid_rom;
        rom_hide(cpu.hid_rom);
    }
    cpu.stop = STOP_UNASKED;
    cpu.it_size = 0;
    attention_ps = 0;
    uc_emu_start(engine, cpu.pc | THUMB, 0, 0, 0);
    if (cpu.stop == STOP_UNASKED) {
        /* Unicorn gives up on an instruction that it cannot run, as one behind an even address. */
        const bool is_thumb = cpu_get(UC_ARM_REG_XPSR) >> 24 & 1;
        fault(is_thumb ? FAULT_UNDEFINED : FAULT_INVALID_STATE, 0);
    }
}

void cpu_run(void)
{
    static uc_context *first_state;
    open_engine();
    uc_context_alloc(engine, &first_state);
    uc_context_save(engine, first_state);
    for (cpu.wants_reset = true;;) {
        if (cpu.wants_reset) {
            reset_chip(first_state);
        }
        if (gdb_wants_stop()) {
            gdb_serve(&cpu.pc);
        }
        run_until_stopped();
        if (cpu.stop == STOP_AT_HINT) {
            take_hint(*code_at(cpu.pc));
        } else if (cpu.stop == STOP_TO_RETURN) {
            switch_context(exception_return());
        }
        const bool faults = cpu.stop == STOP_AT_FAULT || cpu.wants_fault;
        const unsigned vector = faults ? VECTOR_HARD_FAULT : nvic_due_vector(true);
        cpu.wants_fault = false;
        if (vector) {
            switch_context(exception_enter(vector, cpu.pc));
        }
    }
}
