/* The NVIC, and the rest of the core's own registers. */
#include "../host/flash_image.h"
#include "core.h"

enum {
    ISER = 0x100,
    ICER = 0x180,
    ISPR = 0x200,
    ICPR = 0x280,
    IPR = 0x400,
    ICSR = 0xD04,
    VTOR = 0xD08,
    SCR = 0xD10,
    CCR = 0xD14,
    SHPR = 0xD18,
    CFSR = 0xD28,
    MMFAR = 0xD34,
    CPACR = 0xD88,
    MPU_CTRL = 0xD94,
    MPU_RNR = 0xD98,
    MPU_RBAR = 0xD9C,
    MPU_RLAR = 0xDA0,
    MPU_MAIR0 = 0xDC0,
    STIR = 0xF00,
};
enum { SEVONPEND = 1 << 4, DIV_0_TRP = 1 << 4, CCR_ALWAYS = 0x201, THREAD_PRIORITY = 256 };
enum { PENDSVCLR = 1 << 27, PENDSVSET = 1 << 28, CPACR_FPU = 0xF << 20, FIRST_SHPR_VECTOR = 4 };
enum { SVC_BIT = 62, PENDSV_BIT = 63 };

#define SYSTEM_HANDLERS (UINT64_C(1) << SVC_BIT | UINT64_C(1) << PENDSV_BIT)
#define ALL_IRQS ((UINT64_C(1) << IRQ_COUNT) - 1)

/* A bit for each interrupt, and the top two for SVC and PendSV. */
static struct {
    uint64_t enabled, pending, active, level;
    bool nmi_pending, nmi_active, fault_active;
} nvic;

static uint64_t nmi_sources(void)
{
    return REG(&nmi_masks, 0) | (uint64_t)REG(&nmi_masks, 4) << 32;
}

static void pend(uint64_t irqs)
{
    has_wake_event |= REG(&system_control, SCR) & SEVONPEND && irqs & ~nvic.pending;
    nvic.pending |= irqs & (ALL_IRQS | SYSTEM_HANDLERS);
    attention_ps = 0;
}

void irq_set_level(unsigned irq, bool level)
{
    const uint64_t bit = UINT64_C(1) << irq;
    if (level && !(nvic.level & bit)) {
        nvic.nmi_pending |= (nmi_sources() & bit) != 0;
        pend(bit);
    }
    nvic.level = level ? nvic.level | bit : nvic.level & ~bit;
}

static uint64_t bit_of(unsigned vector)
{
    return vector == VECTOR_SVC         ? UINT64_C(1) << SVC_BIT
           : vector == VECTOR_PENDSV    ? UINT64_C(1) << PENDSV_BIT
           : vector >= VECTOR_FIRST_IRQ ? UINT64_C(1) << (vector - VECTOR_FIRST_IRQ)
                                        : 0;
}

static unsigned vector_of(unsigned bit)
{
    return bit == SVC_BIT ? VECTOR_SVC : bit == PENDSV_BIT ? VECTOR_PENDSV : VECTOR_FIRST_IRQ + bit;
}

static unsigned priority_of(unsigned vector)
{
    const uint8_t *bytes = (const uint8_t *)&REG(&system_control, 0);
    return bytes[vector < VECTOR_FIRST_IRQ ? SHPR + vector - FIRST_SHPR_VECTOR
                                           : IPR + vector - VECTOR_FIRST_IRQ];
}

/* The most urgent of them, and of equals the lowest; or 0. */
static unsigned best_vector(uint64_t bits)
{
    unsigned best = 0;
    for (; bits; bits &= bits - 1) {
        const unsigned vector = vector_of((unsigned)__builtin_ctzll(bits));
        if (!best || priority_of(vector) < priority_of(best) ||
            (priority_of(vector) == priority_of(best) && vector < best)) {
            best = vector;
        }
    }
    return best;
}

static bool preempts(unsigned vector, bool heeds_primask)
{
    if (nvic.nmi_active || nvic.fault_active || (heeds_primask && cpu_get(UC_ARM_REG_PRIMASK))) {
        return false;
    }
    const unsigned running = nvic.active ? priority_of(best_vector(nvic.active)) : THREAD_PRIORITY;
    const uint32_t base = cpu_get(UC_ARM_REG_BASEPRI) & 0xF0;
    return priority_of(vector) < running && (!base || priority_of(vector) < base);
}

unsigned nvic_due_vector(bool heeds_primask)
{
    if (nvic.nmi_pending && !nvic.nmi_active) {
        return VECTOR_NMI;
    }
    const unsigned waiting = best_vector(nvic.pending & (nvic.enabled | SYSTEM_HANDLERS));
    return waiting && preempts(waiting, heeds_primask) ? waiting : 0;
}

bool nvic_call_supervisor(void)
{
    const bool is_taken = preempts(VECTOR_SVC, true);
    pend(is_taken ? bit_of(VECTOR_SVC) : 0);
    return is_taken;
}

void nvic_activate(unsigned vector)
{
    nvic.nmi_pending &= vector != VECTOR_NMI;
    nvic.nmi_active |= vector == VECTOR_NMI;
    nvic.fault_active |= vector == VECTOR_HARD_FAULT;
    nvic.pending &= ~bit_of(vector);
    nvic.active |= bit_of(vector);
}

void nvic_deactivate(unsigned vector)
{
    nvic.nmi_active &= vector != VECTOR_NMI;
    nvic.fault_active &= vector != VECTOR_HARD_FAULT;
    nvic.active &= ~bit_of(vector);
    pend(nvic.level & bit_of(vector));
}

bool nvic_is_active(unsigned vector)
{
    return vector == VECTOR_NMI          ? nvic.nmi_active
           : vector == VECTOR_HARD_FAULT ? nvic.fault_active
                                         : nvic.active & bit_of(vector);
}

uint32_t nvic_vector_table(void)
{
    return REG(&system_control, VTOR);
}

bool nvic_fpu_is_on(void)
{
    return (REG(&system_control, CPACR) & CPACR_FPU) == CPACR_FPU;
}

bool nvic_traps_division(void)
{
    return REG(&system_control, CCR) & DIV_0_TRP;
}

/* The regions are taken to be the harness's: all of flash, RAM and the peripherals. */
bool nvic_mpu_hides_rom(void)
{
    return REG(&system_control, MPU_CTRL);
}

void nvic_note_fault(uint32_t status, uint32_t address)
{
    REG(&system_control, CFSR) |= status;
    REG(&system_control, MMFAR) = address;
}

static uint32_t read_register(block *self, uint32_t offset)
{
    if (offset < IPR) {
        return (uint32_t)((offset < ISPR ? nvic.enabled : nvic.pending & ALL_IRQS) >>
                          offset % 8 * 8);
    }
    if (offset == ICSR) {
        return (nvic.pending & bit_of(VECTOR_PENDSV) ? PENDSVSET : 0) | cpu_get(UC_ARM_REG_IPSR);
    }
    return REG(self, offset);
}

static void written(block *self, uint32_t offset, uint32_t before G_GNUC_UNUSED)
{
    const uint64_t bits = (uint64_t)REG(self, offset) << offset % 8 * 8 & ALL_IRQS;
    switch (offset & ~4U) {
    case ISER:
        nvic.enabled |= bits;
        break;
    case ICER:
        nvic.enabled &= ~bits;
        break;
    case ISPR:
        pend(bits);
        break;
    case ICPR:
        nvic.pending &= ~(bits & ~(nvic.level & ~nvic.active));
        break;
    case STIR:
        pend(UINT64_C(1) << REG(self, STIR) & ALL_IRQS);
        break;
    case ICSR & ~4U:
        nvic.pending &= REG(self, ICSR) & PENDSVCLR ? ~bit_of(VECTOR_PENDSV) : UINT64_MAX;
        pend(REG(self, ICSR) & PENDSVSET ? bit_of(VECTOR_PENDSV) : 0);
        break;
    default:
        break;
    }
    attention_ps = 0;
}

static void reset(block *self G_GNUC_UNUSED)
{
    nvic = (typeof(nvic)){.level = nvic.level};
}

static uint32_t system_words[STIR / 4 + 1], nmi_words[2];

block system_control = {
    .name = "PPB",
    .base = 0xE000E000,
    STORED_IN(system_words),
    .registers =
        (const register_spec[]){
            {"NVIC_ISER", ISER, STROBE, UINT32_MAX, 0, 2, 4},
            {"NVIC_ICER", ICER, STROBE, UINT32_MAX, 0, 2, 4},
            {"NVIC_ISPR", ISPR, STROBE, UINT32_MAX, 0, 2, 4},
            {"NVIC_ICPR", ICPR, STROBE, UINT32_MAX, 0, 2, 4},
            {"NVIC_IPR", IPR, READ_WRITE, 0xF0F0F0F0, 0, IRQ_COUNT / 4, 4},
            {"STIR", STIR, STROBE, 0x3F},
            {"ICSR", ICSR, STROBE, PENDSVSET | PENDSVCLR},
            {"VTOR", VTOR, READ_WRITE, 0xFFFFFE00, FLASH_START},
            {"SCR", SCR, READ_WRITE, SEVONPEND},
            {"CCR", CCR, READ_WRITE, CCR_ALWAYS | DIV_0_TRP, CCR_ALWAYS},
            {"SHPR2", SHPR + 4, READ_WRITE, 0xF0000000},
            {"SHPR3", SHPR + 8, READ_WRITE, 0x00F00000},
            {"CFSR", CFSR, ONE_CLEARS},
            {"MMFAR", MMFAR, READ_WRITE, UINT32_MAX},
            {"CPACR", CPACR, READ_WRITE, CPACR_FPU},
            {"MPU_CTRL", MPU_CTRL, READ_WRITE, 1},
            {"MPU_RNR", MPU_RNR, READ_WRITE, 7},
            {"MPU_RBAR", MPU_RBAR, READ_WRITE, UINT32_MAX},
            {"MPU_RLAR", MPU_RLAR, READ_WRITE, UINT32_MAX},
            {"MPU_MAIR0", MPU_MAIR0, READ_WRITE, UINT32_MAX},
            {0},
        },
    .reset = reset,
    .read = read_register,
    .written = written,
};

block nmi_masks = {
    .name = "EPPB",
    .base = 0xE0080000,
    STORED_IN(nmi_words),
    .registers = (const register_spec[]){{"NMI_MASK", 0, READ_WRITE, UINT32_MAX, 0, 2, 4}, {0}},
};
