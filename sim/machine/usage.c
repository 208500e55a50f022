#include "usage.h"

#include "engine.h"
#include "machine/image.h"
#include "machine/nvic.h"
#include "mpu.h"
#include "origins.h"

static bool watches_addresses;

void cpu_watch_addresses(void)
{
    if (!watches_addresses) {
        watches_addresses = true;
        memory_forget_kind(THUMB_PLAIN);
    }
}

static bool is_built_for_baseline(uint32_t address)
{
    const core_model *core = origins_core_at(address);
    return core && core->lacks & CORE_MAINLINE;
}

/* Sources may be built for a small core too, and then run beside Pawl's own code for an M33. */
static bool needs_alignment(void)
{
    static int has_small_core = -1;
    if (cpu_variant.is_foreign) {
        return cpu_variant.lacks & CORE_MAINLINE;
    }
    if (has_small_core < 0) {
        has_small_core = is_built_for_baseline(image_function("main").start);
    }
    return has_small_core && is_built_for_baseline(cpu.pc);
}

/* Models are built for an M33, whatever the core. */
thumb_kind usage_refine(thumb_kind kind, const uint16_t *code)
{
    if (cpu_variant.lacks & thumb_needs(code) && cpu.vector != VECTOR_HARDWARE) {
        return THUMB_LACKING;
    }
    const unsigned size = kind == THUMB_PLAIN ? thumb_decode_address(code).size : 0;
    return (size && watches_addresses) || (size > 1 && needs_alignment()) ? THUMB_SINGLE : kind;
}

static bool require(bool holds, uint32_t status, bool can_jump)
{
    if (!holds) {
        cpu_raise_fault(status, 0, can_jump);
    }
    return holds;
}

/* Loads from flash are the only accesses that the machine does not see. */
static bool may_read_flash(uint32_t address, bool can_jump)
{
    return !cpu.is_protected || !memory_code(address) || memory_ram_offset(address, 1) >= 0 ||
           cpu_heed(mpu_objection(address, MPU_READ), can_jump);
}

static bool check_single(const uint16_t *code, bool can_jump)
{
    const thumb_address place = thumb_decode_address(code);
    const uint32_t index = place.index == THUMB_PC ? 0 : cpu_get(place.index) << place.shift;
    const uint32_t address = cpu_get(place.base) + index + (uint32_t)place.offset;
    const bool is_misaligned = address % place.size && cpu.vector != VECTOR_HARDWARE &&
                               (nvic_traps_unaligned() || needs_alignment());
    return require(!is_misaligned, PAWL_CFSR_UNALIGNED, can_jump) &&
           may_read_flash(address, can_jump);
}

bool usage_check(thumb_kind kind, const uint16_t *code, bool can_jump, uint32_t *base)
{
    if (kind >= THUMB_FLOAT && thumb_uses_fpu(code)) {
        cpu.has_used_fpu = true;
        if (!require(nvic_fpu_is_on(), PAWL_CFSR_NO_FPU, can_jump)) {
            return false;
        }
    }
    switch (kind) {
    case THUMB_LACKING:
        return cpu_heed("the core that `main` is built for lacks this instruction; is a library "
                        "built for another? If the chip has it, give --core",
                        can_jump);
    case THUMB_SINGLE:
        return check_single(code, can_jump);
    case THUMB_DIVIDE:
        return require(!nvic_traps_division() || cpu_get(code[1] & 0xF), PAWL_CFSR_DIVISION,
                       can_jump);
    case THUMB_MULTIPLE:
    case THUMB_ORDERED:
        if (thumb_base(code) == THUMB_SP || thumb_base(code) == THUMB_PC) {
            return true;
        }
        *base = cpu_get(thumb_base(code));
        return require(*base % (kind == THUMB_ORDERED ? 1U << (code[1] >> 4 & 3) : 4) == 0,
                       PAWL_CFSR_UNALIGNED, can_jump) &&
               may_read_flash(*base, can_jump);
    default:
        return true;
    }
}
