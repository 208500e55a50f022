#include <pawl/driver/claim.h>
#include <pawl/driver/wait.h>
#include <pawl/port/peripherals.h>
#include <pawl/storage.h>

struct pawl_storage {
    pawl_claim claim;
};

static pawl_storage only;

pawl_storage *pawl_storage_claim(const pawl_site *site)
{
    pawl_claim_take(&only.claim, "the storage is already claimed", site);
    pawl_port_storage_start();
    return &only;
}

/* A release build checks the range too: on a board, the firmware itself lies beyond it. */
static void require_within(const pawl_storage *storage, uint32_t offset, size_t size)
{
    PAWL_REQUIRE(storage == &only, "the storage is not claimed; see pawl_storage_open");
    if (offset > PAWL_STORAGE_SIZE || size > PAWL_STORAGE_SIZE - offset) {
        PAWL_MISUSE("this lies beyond the 64 KiB of storage", NULL);
    }
}

void pawl_storage_read(pawl_storage *storage, uint32_t offset, void *buffer, size_t size)
{
    require_within(storage, offset, size);
    pawl_port_storage_read(offset, buffer, size);
}

static size_t up_to_boundary(uint32_t offset, size_t size, size_t unit)
{
    const size_t room = unit - offset % unit;
    return size < room ? size : room;
}

static bool holds(uint32_t offset, const uint8_t *bytes, size_t size)
{
    uint8_t stored[32];
    for (size_t done = 0, part; done < size; done += part) {
        part = up_to_boundary(0, size - done, sizeof stored);
        pawl_port_storage_read(offset + (uint32_t)done, stored, part);
        if (__builtin_memcmp(stored, bytes + done, part) != 0) {
            return false;
        }
    }
    return true;
}

pawl_status pawl_storage_write_start(pawl_waiter *waiter, pawl_storage *storage, uint32_t offset,
                                     const void *data, size_t size)
{
    require_within(storage, offset, size);
    PAWL_REQUIRE(size <= PAWL_STORAGE_SECTOR, "one write to storage takes at most 4096 bytes");
    pawl_wait_begin(waiter);
    for (size_t done = 0, part; done < size; done += part) {
        part = up_to_boundary(offset + (uint32_t)done, size - done, PAWL_STORAGE_PAGE);
        pawl_port_storage_program(offset + (uint32_t)done, (const uint8_t *)data + done, part);
    }
    waiter->amount = holds(offset, data, size) ? PAWL_IO_OK : PAWL_IO_MISMATCH;
    return PAWL_DONE;
}

pawl_status pawl_storage_erase_start(pawl_waiter *waiter, pawl_storage *storage, uint32_t offset)
{
    require_within(storage, offset, PAWL_STORAGE_SECTOR);
    PAWL_REQUIRE(offset % PAWL_STORAGE_SECTOR == 0, "a sector starts at a multiple of 4096");
    pawl_wait_begin(waiter);
    pawl_port_storage_erase(offset);
    waiter->amount = PAWL_IO_OK;
    return PAWL_DONE;
}
