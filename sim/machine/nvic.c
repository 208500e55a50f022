#include "machine/nvic.h"

#include "machine/board.h"
#include "machine/memory.h"
#include "machine/state.h"

#include <glib.h>

/* Offsets in the system control space. */
#define SCS 0xE000E000U
enum {
    ISER = 0x100,
    ICER = 0x180,
    ISPR = 0x200,
    ICPR = 0x280,
    IABR = 0x300,
    IPR = 0x400,
    CPUID = 0xD00,
    ICSR = 0xD04,
    VTOR = 0xD08,
    AIRCR = 0xD0C,
    SCR = 0xD10,
    CCR = 0xD14,
    SHPR = 0xD18,
    SHCSR = 0xD24,
    CFSR = 0xD28,
    HFSR = 0xD2C,
    MMFAR = 0xD34,
    BFAR = 0xD38,
    CPACR = 0xD88,
    STIR = 0xF00,
    FPCCR = 0xF34,
};

enum {
    SLEEPONEXIT = 1 << 1,
    SEVONPEND = 1 << 4,
    UNALIGN_TRP = 1 << 3,
    DIV_0_TRP = 1 << 4,
    CCR_ALWAYS = 0x201,
    CPACR_FPU = 0xF << 20
};
enum { PENDSTCLR = 1 << 25, PENDSTSET = 1 << 26, PENDSVCLR = 1 << 27, PENDSVSET = 1 << 28 };
enum { ISRPENDING = 1 << 22, RETTOBASE = 1 << 11, VECTPENDING_SHIFT = 12 };
enum { AIRCR_KEY = 0x05FA, AIRCR_KEY_READ = 0xFA05, SYSRESETREQ = 1 << 2, PRIGROUP_SHIFT = 8 };
enum { FIRST_SHPR_VECTOR = 4, CORTEX_M33_R1P0 = 0x411FD210, HFSR_FORCED = 1 << 30 };
#define PENDNMISET 0x80000000U
#define FPCCR_ASPEN 0x80000000U
#define FPCCR_AT_RESET 0xC0000000U

nvic_activity nvic;
nvic_usage nvic_ever;

/* What firmware sets up. */
static struct {
    nvic_vectors enabled, high;
    uint8_t priorities[VECTOR_COUNT];
    uint32_t grouping;
    uint32_t control[(FPCCR - CPUID) / 4 + 1];
} setup;

static state_owner owner;
static unsigned chip_priority_bits = 8;
static uint32_t core_id = CORTEX_M33_R1P0;

#define CONTROL(offset) setup.control[((offset)-CPUID) / 4]

static void assign(nvic_vectors *set, unsigned vector, bool value)
{
    const uint64_t bit = UINT64_C(1) << vector % 64;
    set->words[vector / 64] =
        value ? set->words[vector / 64] | bit : set->words[vector / 64] & ~bit;
}

/* ---- Priorities ---- */

static int priority_of(unsigned vector)
{
    switch (vector) {
    case VECTOR_HARDWARE:
        return -3;
    case VECTOR_NMI:
        return -2;
    case VECTOR_HARD_FAULT:
        return -1;
    default:
        return setup.priorities[vector];
    }
}

/* Only the group decides who preempts. */
static int group_of(int priority)
{
    return priority < 0 ? priority : priority & ~((2 << setup.grouping) - 1);
}

/* Of equals the lowest; 0 if there is none. */
static unsigned most_urgent(const nvic_vectors *set, const nvic_vectors *among)
{
    unsigned best = 0;
    for (unsigned word = 0; word < G_N_ELEMENTS(set->words); word++) {
        for (uint64_t bits = set->words[word] & among->words[word]; bits; bits &= bits - 1) {
            const unsigned vector = 64 * word + (unsigned)__builtin_ctzll(bits);
            best = !best || priority_of(vector) < priority_of(best) ? vector : best;
        }
    }
    return best;
}

static void find_next(void)
{
    nvic.next_vector = (uint16_t)most_urgent(&nvic.pending, &setup.enabled);
    nvic.next_priority = (int16_t)(nvic.next_vector ? group_of(priority_of(nvic.next_vector)) : 0);
    cpu_attend();
}

static void find_running(void)
{
    const unsigned vector = most_urgent(&nvic.active, &nvic.active);
    nvic.running_priority =
        (int16_t)(vector ? group_of(priority_of(vector)) : NVIC_THREAD_PRIORITY);
}

int nvic_boosted_priority(void)
{
    return cpu.basepri ? MIN(group_of(cpu.basepri), nvic.running_priority) : nvic.running_priority;
}

int nvic_group_priority(unsigned vector)
{
    return group_of(priority_of(vector));
}

bool nvic_would_take(unsigned vector)
{
    return nvic_has_vector(&setup.enabled, vector) &&
           group_of(priority_of(vector)) < nvic_masked_priority();
}

bool nvic_would_take_any(unsigned first_irq, unsigned count)
{
    for (unsigned irq = first_irq; irq < first_irq + count; irq++) {
        if (nvic_would_take(VECTOR_FIRST_IRQ + irq)) {
            return true;
        }
    }
    return false;
}

void nvic_limit_priority_bits(unsigned bits)
{
    chip_priority_bits = bits;
}

void nvic_identify(uint32_t cpuid, unsigned priority_bits)
{
    core_id = cpuid;
    chip_priority_bits = priority_bits;
}

static uint8_t top_bits(uint32_t value, unsigned count)
{
    return (uint8_t)(value & 0xFF00U >> MIN(count, board.priority_bits));
}

uint8_t nvic_base_priority_from(uint32_t value)
{
    return top_bits(value, chip_priority_bits);
}

/* A test's own calls of pawl_irq_attach need four bits, whatever the chip has. */
static uint8_t priority_from(uint32_t value)
{
    return top_bits(value, MAX(chip_priority_bits, cpu_variant.is_foreign ? 0 : 4));
}

/* ---- Exceptions ---- */

bool nvic_is_enabled(unsigned vector)
{
    return nvic_has_vector(&setup.enabled, vector);
}

void nvic_pend(unsigned vector)
{
    cpu.has_event |= CONTROL(SCR) & SEVONPEND && !nvic_has_vector(&nvic.pending, vector);
    assign(&nvic.pending, vector, true);
    find_next();
}

static void unpend(unsigned vector)
{
    const bool is_held =
        nvic_has_vector(&setup.high, vector) && !nvic_has_vector(&nvic.active, vector);
    assign(&nvic.pending, vector, is_held);
}

void nvic_set_level(unsigned irq, bool is_high)
{
    const unsigned vector = VECTOR_FIRST_IRQ + irq;
    if (is_high != nvic_has_vector(&setup.high, vector)) {
        owner.is_touched = true;
        assign(&setup.high, vector, is_high);
        if (is_high) {
            nvic_pend(vector);
        }
    }
}

bool nvic_call_supervisor(void)
{
    const bool is_taken = nvic_would_take(VECTOR_SVC);
    if (is_taken) {
        nvic_pend(VECTOR_SVC);
    }
    return is_taken;
}

void nvic_activate(unsigned vector)
{
    assign(&nvic.pending, vector, false);
    assign(&nvic.active, vector, true);
    nvic.running_priority = (int16_t)MIN(nvic.running_priority, group_of(priority_of(vector)));
    find_next();
}

void nvic_deactivate(unsigned vector)
{
    assign(&nvic.active, vector, false);
    find_running();
    if (nvic_has_vector(&setup.high, vector)) {
        nvic_pend(vector);
    }
}

void nvic_start(void)
{
    state_add(&nvic, sizeof nvic);
    state_add_large(&owner, &setup, sizeof setup);
}

void nvic_reset(uint32_t vector_table)
{
    owner.is_touched = true;
    nvic = (nvic_activity){.running_priority = NVIC_THREAD_PRIORITY};
    setup = (typeof(setup)){.high = setup.high, .enabled = {{(1 << VECTOR_FIRST_IRQ) - 1}}};
    CONTROL(CPUID) = core_id;
    CONTROL(VTOR) = vector_table;
    CONTROL(CCR) = CCR_ALWAYS;
    CONTROL(FPCCR) = FPCCR_AT_RESET;
}

/* ---- Registers ---- */

uint32_t nvic_vector_table(void)
{
    return CONTROL(VTOR);
}

uint32_t nvic_handler_of(unsigned vector)
{
    return memory_word(nvic_vector_table() + 4 * vector) & ~1U;
}

bool nvic_fpu_is_on(void)
{
    return (CONTROL(CPACR) & CPACR_FPU) == CPACR_FPU;
}

bool nvic_stacks_fpu(void)
{
    return CONTROL(FPCCR) & FPCCR_ASPEN;
}

bool nvic_needs_privilege(uint32_t address)
{
    enum { SCS_SIZE = 0x1000, USERSETMPEND = 1 << 1 };
    return address - SCS < SCS_SIZE && !(address - SCS == STIR && CONTROL(CCR) & USERSETMPEND);
}

bool nvic_sleeps_on_exit(void)
{
    return CONTROL(SCR) & SLEEPONEXIT;
}

bool nvic_traps_division(void)
{
    return CONTROL(CCR) & DIV_0_TRP;
}

bool nvic_traps_unaligned(void)
{
    return CONTROL(CCR) & UNALIGN_TRP;
}

void nvic_note_fault(void)
{
    owner.is_touched = true;
    CONTROL(CFSR) |= cpu_fault.status;
    CONTROL(HFSR) |= HFSR_FORCED;
    CONTROL(MMFAR) = cpu_fault.address;
}

bool nvic_has(uint32_t address)
{
    const uint32_t offset = address - SCS;
    return (offset >= ISER && offset < IPR + NVIC_IRQ_COUNT) ||
           (offset >= CPUID && offset < BFAR + 4) || offset / 4 == CPACR / 4 ||
           offset / 4 == STIR / 4 || offset / 4 == FPCCR / 4;
}

/* The vector whose priority is that byte, or 0. */
static unsigned vector_at(uint32_t offset)
{
    if (offset >= IPR && offset < IPR + NVIC_IRQ_COUNT) {
        return offset - IPR < board.irq_count ? VECTOR_FIRST_IRQ + offset - IPR : 0;
    }
    const unsigned vector = FIRST_SHPR_VECTOR + offset - SHPR;
    return vector == VECTOR_HARDWARE ? 0 : vector;
}

static bool is_priority(uint32_t offset)
{
    return (offset >= IPR && offset < CPUID) || (offset >= SHPR && offset < SHCSR);
}

static uint32_t read_bits(const nvic_vectors *set, uint32_t offset)
{
    uint32_t bits = 0;
    for (unsigned bit = 0, irq = offset % 0x80 * 8; bit < 32 && irq < board.irq_count; bit++) {
        bits |= (uint32_t)nvic_has_vector(set, VECTOR_FIRST_IRQ + irq++) << bit;
    }
    return bits;
}

static uint32_t read_interrupt_state(void)
{
    unsigned active_count = 0;
    uint64_t irqs = 0;
    for (unsigned word = 0; word < G_N_ELEMENTS(nvic.active.words); word++) {
        active_count += (unsigned)__builtin_popcountll(nvic.active.words[word]);
        irqs |= nvic.pending.words[word] >> (word ? 0 : VECTOR_FIRST_IRQ);
    }
    return cpu.vector | (active_count == 1 ? RETTOBASE : 0) |
           (uint32_t)nvic.next_vector << VECTPENDING_SHIFT | (irqs ? ISRPENDING : 0) |
           (nvic_has_vector(&nvic.pending, VECTOR_SYSTICK) ? PENDSTSET : 0) |
           (nvic_has_vector(&nvic.pending, VECTOR_PENDSV) ? PENDSVSET : 0);
}

static uint32_t read_word(uint32_t offset)
{
    nvic_ever.polls_pending |= (offset >= ISPR && offset < IABR) || offset == ICSR;
    if (offset < IPR) {
        return offset >= IABR + 0x80 ? 0
                                     : read_bits(offset < ISPR   ? &setup.enabled
                                                 : offset < IABR ? &nvic.pending
                                                                 : &nvic.active,
                                                 offset);
    }
    if (is_priority(offset)) {
        uint32_t word = 0;
        for (unsigned byte = 0; byte < 4; byte++) {
            word |= (uint32_t)setup.priorities[vector_at(offset + byte)] << 8 * byte;
        }
        return word;
    }
    switch (offset) {
    case ICSR:
        return read_interrupt_state();
    case AIRCR:
        return (uint32_t)AIRCR_KEY_READ << 16 | setup.grouping << PRIGROUP_SHIFT;
    case STIR:
        return 0;
    default:
        return CONTROL(offset);
    }
}

uint32_t nvic_read(uint32_t address, unsigned size)
{
    return memory_part_of(read_word((address - SCS) & ~3U), address, size);
}

static void write_bits(uint32_t offset, uint32_t bits)
{
    for (; bits && offset < IABR; bits &= bits - 1) {
        const unsigned irq = offset % 0x80 * 8 + (unsigned)__builtin_ctz(bits);
        if (irq >= board.irq_count) {
            break;
        }
        if (offset < ISPR) {
            owner.is_touched = true;
            assign(&setup.enabled, VECTOR_FIRST_IRQ + irq, offset < ICER);
            if (offset < ICER) {
                assign(&nvic_ever.enabled, VECTOR_FIRST_IRQ + irq, true);
            }
        } else {
            (offset < ICPR ? nvic_pend : unpend)(VECTOR_FIRST_IRQ + irq);
        }
    }
}

static void write_interrupt_state(uint32_t value)
{
    static const struct {
        uint32_t bit;
        unsigned vector;
        void (*change)(unsigned vector);
    } requests[] = {
        {PENDSVCLR, VECTOR_PENDSV, unpend},  {PENDSVSET, VECTOR_PENDSV, nvic_pend},
        {PENDSTCLR, VECTOR_SYSTICK, unpend}, {PENDSTSET, VECTOR_SYSTICK, nvic_pend},
        {PENDNMISET, VECTOR_NMI, nvic_pend},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        if (value & requests[i].bit) {
            requests[i].change(requests[i].vector);
        }
    }
}

static void write_control(uint32_t offset, uint32_t value, uint32_t lanes)
{
    owner.is_touched = true;
    if (is_priority(offset)) {
        for (unsigned byte = 0; byte < 4; byte++) {
            if (lanes >> 8 * byte & 1 && vector_at(offset + byte)) {
                setup.priorities[vector_at(offset + byte)] = priority_from(value >> 8 * byte);
            }
        }
    } else if (offset == AIRCR && value >> 16 == AIRCR_KEY) {
        setup.grouping = value >> PRIGROUP_SHIFT & 7;
        nvic.wants_reset |= (value & SYSRESETREQ) != 0;
    } else if (offset == CFSR || offset == HFSR) {
        CONTROL(offset) &= ~value;
    } else if (offset != CPUID && offset != AIRCR) {
        CONTROL(offset) = (CONTROL(offset) & ~lanes) | (offset == VTOR ? value & ~0x7FU : value);
    }
    if (nvic_traps_unaligned()) {
        cpu_watch_addresses();
    }
    find_running();
}

void nvic_write(uint32_t address, unsigned size, uint32_t value)
{
    const uint32_t offset = (address - SCS) & ~3U;
    const uint32_t lanes = memory_with_part(0, address, size, UINT32_MAX);
    value = memory_with_part(0, address, size, value);
    if (offset < IPR) {
        write_bits(offset, value);
    } else if (offset == STIR) {
        write_bits(ISPR + value % 512 / 32 * 4,
                   value % 512 < board.irq_count ? 1U << value % 32 : 0);
    } else if (offset == ICSR) {
        write_interrupt_state(value);
    } else {
        write_control(offset, value, lanes);
    }
    find_next();
}
