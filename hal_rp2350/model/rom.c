/* As much of the boot ROM as firmware calls. Each function is an SVC, which the model serves. */
#include "core.h"

enum { PAGE_SIZE = 4096, LOOKUP_POINTER = 0x16, LOOKUP = 0x100, REBOOT = 0x104 };
enum { SVC = 0xDF00, BX_LR = 0x4770, THUMB = 1 };
enum { CODE_REBOOT = 'R' | 'B' << 8, SECURE_ARM_FUNCTION = 4, REBOOT_TYPE = 0xF, TO_BOOTSEL = 2 };

/* A page that the chip does not have, for the one instruction that the model itself must run. */
enum { CLREX_ROUTINE = 0x00800000 };

void rom_map(void)
{
    static const uint16_t lookup_pointer = LOOKUP | THUMB;
    static const uint16_t functions[] = {SVC, BX_LR, SVC, BX_LR};
    static const uint16_t clrex[] = {0xF3BF, 0x8F2F, SVC};
    uc_mem_map(engine, 0, PAGE_SIZE, UC_PROT_READ | UC_PROT_EXEC);
    uc_mem_write(engine, LOOKUP_POINTER, &lookup_pointer, sizeof lookup_pointer);
    uc_mem_write(engine, LOOKUP, functions, sizeof functions);
    uc_mem_map(engine, CLREX_ROUTINE, PAGE_SIZE, UC_PROT_EXEC);
    uc_mem_write(engine, CLREX_ROUTINE, clrex, sizeof clrex);
}

void rom_hide(bool is_hidden)
{
    uc_mem_protect(engine, 0, PAGE_SIZE, is_hidden ? UC_PROT_NONE : UC_PROT_READ | UC_PROT_EXEC);
}

bool rom_serve_call(uint32_t address)
{
    const uint32_t first = cpu_get(UC_ARM_REG_R0);
    if (address == LOOKUP + 2) {
        require(first == CODE_REBOOT && cpu_get(UC_ARM_REG_R1) == SECURE_ARM_FUNCTION,
                "the ROM is asked for the function 0x%04x, which the model does not know", first);
        cpu_set(UC_ARM_REG_R0, REBOOT | THUMB);
    } else if (address == REBOOT + 2 && (first & REBOOT_TYPE) == TO_BOOTSEL) {
        require(resets_are_done(RESET_SYSCFG),
                "the ROM's reboot writes to SYSCFG while that block is in reset");
        model_enter_boot_loader();
    }
    return address == LOOKUP + 2;
}

void rom_clear_exclusive_monitor(void)
{
    uc_emu_start(engine, CLREX_ROUTINE | THUMB, 0, 0, 0);
}
