/* Two sectors take turns, so that a power cut can only spoil the older record. */
#include "settings.h"

/* A torn write or erase leaves bits at 1 that should be 0, so no torn word matches its complement.
 */
typedef struct {
    uint32_t word; /* How many saves there have been, and in the low byte the target. */
    uint32_t complement;
} record;

enum { SECTORS = 2, TARGET_BITS = 8 };

static pawl_storage *storage;
static uint32_t latest = SETTINGS_DEFAULT;
static record next;

void settings_load(void)
{
    storage = pawl_storage_open();
    for (unsigned sector = 0; sector < SECTORS; sector++) {
        record found;
        pawl_storage_read(storage, sector * PAWL_STORAGE_SECTOR, &found, sizeof found);
        if (found.word == ~found.complement && found.word > latest) {
            latest = found.word;
        }
    }
}

uint8_t settings_target(void)
{
    return (uint8_t)latest;
}

static uint32_t place_of(const record *one)
{
    return (one->word >> TARGET_BITS) % SECTORS * PAWL_STORAGE_SECTOR;
}

PAWL_ASYNC_DEFINE(settings_save)
{
    next.word = ((latest >> TARGET_BITS) + 1) << TARGET_BITS | self->target;
    next.complement = ~next.word;
    PAWL_AWAIT(pawl_storage_erase(storage, place_of(&next)));
    PAWL_AWAIT(pawl_storage_write(storage, place_of(&next), &next, sizeof next));
    self->is_saved = pawl_io_ok();
    if (self->is_saved) {
        latest = next.word;
    }
}
PAWL_END
