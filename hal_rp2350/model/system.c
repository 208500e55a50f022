/* What the RP2350 puts around the core's NVIC: the routing of interrupts to the NMI, and the MPU.
 */
#include "model.h"

enum { MPU_CTRL = 0, MPU_RNR = 4, MPU_RBAR = 8, MPU_RLAR = 0xC, MPU_MAIR0 = 0x2C };

void irq_set_level(unsigned irq, bool level)
{
    if (level != (chip.irq_levels >> irq & 1)) {
        chip.irq_levels ^= UINT64_C(1) << irq;
        core_see_irq(irq, level, REG(&nmi_masks, irq / 32 * 4) >> irq % 32 & 1);
    }
}

void system_vet_store(uint32_t address, uint32_t value)
{
    static const struct {
        const char *name;
        uint32_t address, known_bits;
    } vetted[] = {
        {"VTOR", 0xE000ED08, 0xFFFFFE00}, {"SCR", 0xE000ED10, 0x10},
        {"CCR", 0xE000ED14, 0x211},       {"SHCSR", 0xE000ED24, 0},
        {"CPACR", 0xE000ED88, 0xF00000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(vetted); i++) {
        const uint32_t unknown = value << address % 4 * 8 & ~vetted[i].known_bits;
        require(address / 4 != vetted[i].address / 4 || !unknown, UNKNOWN_BITS, "PPB",
                vetted[i].name, unknown);
    }
}

bool mpu_hides_rom(void)
{
    return REG(&mpu, MPU_CTRL);
}

void mpu_hide_rom(void)
{
    REG(&mpu, MPU_CTRL) = 1;
}

block mpu = {
    .name = "MPU",
    .base = 0xE000ED94,
    STORED_IN(chip.registers.mpu),
    .registers =
        (const register_spec[]){
            {"MPU_CTRL", MPU_CTRL, READ_WRITE, 1},
            {"MPU_RNR", MPU_RNR, READ_WRITE, 7},
            {"MPU_RBAR", MPU_RBAR, READ_WRITE, UINT32_MAX},
            {"MPU_RLAR", MPU_RLAR, READ_WRITE, UINT32_MAX},
            {"MPU_MAIR0", MPU_MAIR0, READ_WRITE, UINT32_MAX},
            {0},
        },
};

block nmi_masks = {
    .name = "EPPB",
    .base = 0xE0080000,
    STORED_IN(chip.registers.nmi_masks),
    .registers = (const register_spec[]){{"NMI_MASK", 0, READ_WRITE, UINT32_MAX, 0, 2, 4}, {0}},
};
