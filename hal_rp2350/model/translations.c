/* Each schedule of a search runs in a copy of the model, and would spend most of its time having
   Unicorn translate the same code again. So the copies note what they translate, and the original
   catches up before it makes the next. */
#include "../host/flash_image.h"
#include "core.h"

#include <sys/mman.h>

/* What uc_ctl_request_cache asks for. That macro shifts a signed int too far. */
#define REQUEST_CACHE UC_CTL(UC_CTL_TB_REQUEST_CACHE, 2, (unsigned)UC_CTL_IO_READ_WRITE)

enum { NOTES_MAX = 16384 };

typedef struct {
    size_t count;
    uint32_t addresses[NOTES_MAX];
} translation_notes;

static translation_notes *shared;

static void note_block(uc_engine *unused G_GNUC_UNUSED, uc_tb *translated,
                       uc_tb *previous G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    if (shared && shared->count < NOTES_MAX && translated->pc < RAM_START) {
        shared->addresses[shared->count++] = (uint32_t)translated->pc;
    }
}

void translations_watch(void)
{
    uc_hook hook;
    uc_hook_add(engine, &hook, UC_HOOK_EDGE_GENERATED, note_block, NULL, FLASH_START, RAM_START);
}

/* Code is translated apart for handlers and for thread mode. */
static void translate_for(uint32_t vector)
{
    cpu_set(UC_ARM_REG_IPSR, vector);
    cpu_set(UC_ARM_REG_APSR_NZCV, cpu_get(UC_ARM_REG_APSR_NZCV)); /* So that Unicorn notices. */
    for (size_t i = 0; i < shared->count; i++) {
        uc_tb translated;
        uc_ctl(engine, REQUEST_CACHE, (uint64_t)shared->addresses[i], &translated);
    }
}

void translations_catch_up(void)
{
    if (!shared) {
        void *memory =
            mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        shared = memory == MAP_FAILED ? NULL : memory;
        return;
    }
    const uint32_t own_vector = cpu_get(UC_ARM_REG_IPSR);
    translate_for(own_vector ? 0 : VECTOR_NMI);
    translate_for(own_vector);
    shared->count = 0;
}
