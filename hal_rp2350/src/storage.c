/* The storage: the end of the flash that the code runs from, written through the boot ROM. While
   the flash is busy nothing can be fetched from it, so the calls are made from RAM. */
#include "chip.h"

#include <pawl/port/peripherals.h>
#include <pawl/storage.h>

/* As in rp2350.ld. */
enum { FLASH_OFFSET = (4 << 20) - PAWL_STORAGE_SECTOR - PAWL_STORAGE_SIZE };

/* Past the cache, so that reading it evicts no code. */
#define STORAGE ((const volatile uint32_t *)(0x14000000 + FLASH_OFFSET))

/* Here the ROM leaves a function that sets the flash up as it did at boot. It cannot run there. */
#define XIP_SETUP ((const volatile uint32_t *)0x400E0000)

enum { XIP_SETUP_WORDS = 64, THUMB = 1, BLOCK_SIZE = 65536, ERASE_BLOCK = 0xD8 };

typedef struct {
    void *connect, *exit_xip, *work, *flush_cache, *enter_xip;
    uint32_t arguments[4]; /* Of the work. */
} flash_job;

/* In assembly, since a compiler is free to reach into flash for a helper or a constant. */
__asm__(".pushsection .data.pawl_flash_from_ram, \"aw\", %progbits\n"
        ".balign 4\n"
        ".global pawl_flash_from_ram, pawl_xip_setup_copy\n"
        ".type pawl_flash_from_ram, %function\n"
        ".thumb_func\n"
        "pawl_flash_from_ram:\n"
        "    push {r4, lr}\n"
        "    mov r4, r0\n"
        "    ldr r3, [r4, #0]\n"
        "    blx r3\n"
        "    ldr r3, [r4, #4]\n"
        "    blx r3\n"
        "    add r0, r4, #20\n"
        "    ldm r0, {r0-r3}\n"
        "    ldr r12, [r4, #8]\n"
        "    blx r12\n"
        "    ldr r3, [r4, #12]\n"
        "    blx r3\n"
        "    ldr r3, [r4, #16]\n"
        "    blx r3\n"
        "    pop {r4, pc}\n"
        ".size pawl_flash_from_ram, . - pawl_flash_from_ram\n"
        ".balign 4\n"
        ".type pawl_xip_setup_copy, %function\n"
        ".thumb_func\n"
        "pawl_xip_setup_copy:\n"
        "    .space 256\n"
        ".size pawl_xip_setup_copy, . - pawl_xip_setup_copy\n"
        ".popsection");

void pawl_flash_from_ram(const flash_job *job);
void pawl_xip_setup_copy(void);

static flash_job job;
static void *erase, *program;

/* It may be given bytes that lie in flash. */
static uint8_t page[PAWL_STORAGE_PAGE];

void pawl_port_storage_start(void)
{
    volatile uint32_t *copy = (uint32_t *)((uintptr_t)pawl_xip_setup_copy & ~(uintptr_t)THUMB);
    for (unsigned i = 0; i < XIP_SETUP_WORDS; i++) {
        copy[i] = XIP_SETUP[i];
    }
    pawl_synchronise();
    job.connect = pawl_rom_function('I', 'F');
    job.exit_xip = pawl_rom_function('E', 'X');
    job.flush_cache = pawl_rom_function('F', 'C');
    job.enter_xip = (void *)pawl_xip_setup_copy;
    erase = pawl_rom_function('R', 'E');
    program = pawl_rom_function('R', 'P');
}

/* By words, as each access is a whole exchange with the flash. */
void pawl_port_storage_read(uint32_t offset, void *buffer, size_t size)
{
    uint32_t word = 0;
    for (size_t i = 0; i < size; i++, offset++) {
        if (i == 0 || offset % sizeof word == 0) {
            word = STORAGE[offset / sizeof word];
        }
        ((uint8_t *)buffer)[i] = (uint8_t)(word >> offset % sizeof word * 8);
    }
}

static void run(void *work, uint32_t offset, uint32_t second, uint32_t third, uint32_t fourth)
{
    job.work = work;
    job.arguments[0] = FLASH_OFFSET + offset;
    job.arguments[1] = second;
    job.arguments[2] = third;
    job.arguments[3] = fourth;
    void (*const volatile far_call)(const flash_job *) = pawl_flash_from_ram;
    far_call(&job);
}

/* The ROM writes whole pages. A bit that is written as 1 stays as it is. */
void pawl_port_storage_program(uint32_t offset, const void *data, size_t size)
{
    __builtin_memset(page, 0xFF, sizeof page);
    __builtin_memcpy(page + offset % sizeof page, data, size);
    run(program, offset - offset % sizeof page, (uintptr_t)page, sizeof page, 0);
}

void pawl_port_storage_erase(uint32_t offset)
{
    run(erase, offset, PAWL_STORAGE_SECTOR, BLOCK_SIZE, ERASE_BLOCK);
}
