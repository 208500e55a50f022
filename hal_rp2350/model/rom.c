/* As much of the boot ROM as firmware calls. Each function is a host call, which the model serves.
   Its table is a device, so that the MPU can hide it and a null pointer faults. */
#include "../link/model_calls.h"
#include "core.h"
#include "machine/memory.h"

enum { CODE = 0x7000, CODE_SIZE = 4096, FUNCTION_HALFWORDS = 16 };
enum { MOV_R12 = 0xF04F, TO_R12 = 0x0C00, HINT = 0xF3AF, DBG = 0x80F0, BX_LR = 0x4770, THUMB = 1 };
enum { SECURE_ARM_FUNCTION = 4, REBOOT_TYPE = 0xF, TO_BOOTSEL = 2 };
enum { BOOT_RAM_WORDS = 64 };

#define CALL(number) MOV_R12, TO_R12 | (number), HINT, DBG | PAWL_HOST_CALL_HINT

/* Polls the flash, and lets the time pass that it still needs. */
enum { CBZ_R0_OVER_FIVE = 0xB120, BRANCH_BACK_NINE = 0xE7F5 };
#define AWAIT_FLASH                                                                                \
    CALL(PAWL_MODEL_ROM_POLL_FLASH), CBZ_R0_OVER_FIVE, CALL(PAWL_HOST_WORK), BRANCH_BACK_NINE

/* The first is the look-up itself. */
static const struct {
    char code[2];
    uint16_t body[FUNCTION_HALFWORDS - 1];
} functions[] = {
    {"", {CALL(PAWL_MODEL_ROM_LOOKUP), BX_LR}},
    {"RB", {CALL(PAWL_MODEL_ROM_REBOOT), BX_LR}},
    {"IF", {CALL(PAWL_MODEL_ROM_CONNECT_FLASH), BX_LR}},
    {"EX", {CALL(PAWL_MODEL_ROM_EXIT_XIP), BX_LR}},
    {"RE", {CALL(PAWL_MODEL_ROM_ERASE), AWAIT_FLASH, BX_LR}},
    {"RP", {CALL(PAWL_MODEL_ROM_PROGRAM), AWAIT_FLASH, BX_LR}},
    {"FC", {CALL(PAWL_MODEL_ROM_FLUSH_CACHE), BX_LR}},
    {"CX", {CALL(PAWL_MODEL_ROM_ENTER_XIP), BX_LR}},
};

static uint32_t pointer_to(size_t function)
{
    return (uint32_t)(CODE + function * sizeof *functions + sizeof functions->code) | THUMB;
}

void rom_map(void)
{
    memory_map_device((memory_range){0, ROM_TABLE_SIZE});
    memcpy(memory_map_code((memory_range){CODE, CODE_SIZE}), functions, sizeof functions);
}

uint32_t rom_read(uint32_t address, unsigned size)
{
    return address == ROM_LOOKUP_POINTER && size == sizeof(uint16_t) ? pointer_to(0) : 0;
}

static uint32_t look_up(uint32_t code, uint32_t kind)
{
    for (size_t i = 1; i < G_N_ELEMENTS(functions) && kind == SECURE_ARM_FUNCTION; i++) {
        if (code == (uint32_t)(functions[i].code[0] | functions[i].code[1] << 8)) {
            return pointer_to(i);
        }
    }
    violation("the ROM is asked for the function 0x%04x, which the model does not know", code);
    return 0;
}

uint32_t rom_serve_call(unsigned number, uint32_t first, uint32_t second)
{
    if (number == PAWL_MODEL_ROM_LOOKUP) {
        return look_up(first, second);
    }
    if (number != PAWL_MODEL_ROM_REBOOT) {
        return flash_serve_call(number, first, second);
    }
    require((first & REBOOT_TYPE) == TO_BOOTSEL,
            "the ROM is asked for a kind of reboot that the model does not know");
    require(resets_are_done(RESET_SYSCFG),
            "the ROM's reboot writes to SYSCFG while that block is in reset");
    outside->left_for_boot_loader();
    return 0;
}

/* The ROM leaves a function here that enters XIP again, for firmware to copy and call. */
static void fill_boot_ram(block *self)
{
    static const uint16_t enter_xip[] = {CALL(PAWL_MODEL_ROM_ENTER_XIP), BX_LR};
    memcpy(self->values, enter_xip, sizeof enter_xip);
}

block boot_ram = {
    .name = "BOOTRAM",
    .base = 0x400E0000,
    STORED_IN(chip.registers.boot_ram),
    .registers = (const register_spec[]){{"XIP_SETUP", 0, READ_ONLY, 0, 0, BOOT_RAM_WORDS, 4}, {0}},
    .reset = fill_boot_ram,
};
