/* As much of the boot ROM as firmware calls. Each function is a host call, which the model serves.
   Its table is a device, so that the MPU can hide it and a null pointer faults. */
#include "../link/model_calls.h"
#include "core.h"
#include "machine/memory.h"

enum { LOOKUP_POINTER = 0x16, CODE = 0x7000, CODE_SIZE = 4096 };
enum { MOV_R12 = 0xF04F, TO_R12 = 0x0C00, HINT = 0xF3AF, DBG = 0x80F0, BX_LR = 0x4770, THUMB = 1 };
enum { CODE_REBOOT = 'R' | 'B' << 8, SECURE_ARM_FUNCTION = 4, REBOOT_TYPE = 0xF, TO_BOOTSEL = 2 };

enum { LOOKUP, REBOOT };
static const uint16_t functions[][5] = {
    [LOOKUP] = {MOV_R12, TO_R12 | PAWL_MODEL_ROM_LOOKUP, HINT, DBG | PAWL_HOST_CALL_HINT, BX_LR},
    [REBOOT] = {MOV_R12, TO_R12 | PAWL_MODEL_ROM_REBOOT, HINT, DBG | PAWL_HOST_CALL_HINT, BX_LR},
};

static uint32_t pointer_to(unsigned function)
{
    return (CODE + function * (uint32_t)sizeof *functions) | THUMB;
}

void rom_map(void)
{
    memory_map_device((memory_range){0, ROM_TABLE_SIZE});
    memcpy(memory_map_code((memory_range){CODE, CODE_SIZE}), functions, sizeof functions);
}

uint32_t rom_read(uint32_t address, unsigned size)
{
    return address == LOOKUP_POINTER && size == sizeof(uint16_t) ? pointer_to(LOOKUP) : 0;
}

uint32_t rom_serve_call(unsigned number, uint32_t first, uint32_t second)
{
    if (number == PAWL_MODEL_ROM_LOOKUP) {
        require(first == CODE_REBOOT && second == SECURE_ARM_FUNCTION,
                "the ROM is asked for the function 0x%04x, which the model does not know", first);
        return pointer_to(REBOOT);
    }
    require((first & REBOOT_TYPE) == TO_BOOTSEL,
            "the ROM is asked for a kind of reboot that the model does not know");
    require(resets_are_done(RESET_SYSCFG),
            "the ROM's reboot writes to SYSCFG while that block is in reset");
    outside->left_for_boot_loader();
    return 0;
}
