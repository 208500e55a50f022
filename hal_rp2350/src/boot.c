/* Into the image from the boot ROM, and back. */
#include "chip.h"

typedef volatile struct {
    uint32_t held, by_watchdog, done;
} reset_registers;

#define RESETS ((reset_registers *)0x40020000)

/* The ROM starts no image without this block. */
__attribute__((section(".image_def"), used)) static const uint32_t image_definition[] = {
    0xFFFFDED3, /* The start. */
    0x10210142, /* An executable for the RP2350's Arm cores, in the Secure state. */
    0x000001FF, /* The last item, behind one word of others. */
    0,          /* The next block is this one. */
    0xAB123579, /* The end. */
};

static void release(uint32_t blocks)
{
    CLEAR_BITS(RESETS->held, blocks);
    while ((RESETS->done & blocks) != blocks) {
    }
}

void pawl_chip_restart(uint32_t blocks)
{
    SET_BITS(RESETS->held, blocks);
    release(blocks);
}

void pawl_chip_start(void)
{
    release(BLOCK_SYSCFG); /* The ROM's reboot writes to it. */
    pawl_clocks_start();
    pawl_chip_restart(BLOCK_DMA | BLOCK_IO_BANK0 | BLOCK_PADS_BANK0 | BLOCK_TIMER0);
    pawl_timer_start();
}

typedef void *rom_lookup(uint32_t code, uint32_t kind);
typedef int rom_reboot(uint32_t flags, uint32_t delay_ms, uint32_t options, uint32_t led_pin);

enum {
    ROM_LOOKUP_POINTER = 0x16,
    ROM_SECURE_ARM_FUNCTION = 4,
    REBOOT_TO_BOOTSEL = 2,
    REBOOT_WITHOUT_RETURN = 0x100,
    REBOOT_DELAY_MS = 10,
};

/* The model shuts the ROM out to catch null pointers, but lets this read pass. */
void *pawl_rom_function(char first, char second)
{
    const uint16_t *pointer = (const uint16_t *)ROM_LOOKUP_POINTER;
    __asm__("" : "+r"(pointer)); /* Or gcc takes so low an address for null. */
    rom_lookup *const lookup = (rom_lookup *)(uintptr_t)*pointer;
    return lookup((uint32_t)first | (uint32_t)second << 8, ROM_SECURE_ARM_FUNCTION);
}

void pawl_rp2350_enter_boot_loader(void)
{
    pawl_port_mask();  /* The delay runs on the watchdog, which no handler may feed now. */
    PAWL_MPU_CTRL = 0; /* The harness shuts the ROM out, to catch null pointers. */
    pawl_synchronise();

    rom_reboot *const reboot = pawl_rom_function('R', 'B');
    for (;;) {
        reboot(REBOOT_TO_BOOTSEL | REBOOT_WITHOUT_RETURN, REBOOT_DELAY_MS, 0, 0);
    }
}
