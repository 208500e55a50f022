/* Storage that outlives a reset, the same on every target: 64 KiB of NOR flash. It has one owner.
   An erase sets a sector to 0xFF, and a write can only clear bits. If the power fails during
   either, any of the bits that it was to change may have changed.

   The Pico 2 runs its code from that flash. So no task and no handler runs while it is busy: some
   45 ms for an erase, and 0.4 ms for each page of 256 bytes that a write touches. Every target
   behaves so. Neither can be cancelled or time out. Their pawl_outcome is a pawl_io_result. */
#pragma once

#include <pawl/io.h>

PAWL_BEGIN_DECLS

enum { PAWL_STORAGE_SIZE = 65536, PAWL_STORAGE_SECTOR = 4096, PAWL_STORAGE_PAGE = 256 };

typedef struct pawl_storage pawl_storage;

/* Claims the storage. */
#define pawl_storage_open() pawl_storage_claim(PAWL_CALLER("pawl_storage_open"))

/* It does not wait, and is safe in handlers. */
void pawl_storage_read(pawl_storage *storage, uint32_t offset, void *buffer, size_t size);

/* Awaitable: writes up to a sector's worth of bytes, anywhere, and reads them back. */
#define pawl_storage_write(storage, offset, data, size)                                            \
    pawl_storage_write_start(PAWL_WAITER, storage, offset, data, size)

/* Awaitable: erases the sector that starts there. */
#define pawl_storage_erase(storage, offset) pawl_storage_erase_start(PAWL_WAITER, storage, offset)

pawl_storage *pawl_storage_claim(const pawl_site *site);
pawl_status pawl_storage_write_start(pawl_waiter *waiter, pawl_storage *storage, uint32_t offset,
                                     const void *data, size_t size);
pawl_status pawl_storage_erase_start(pawl_waiter *waiter, pawl_storage *storage, uint32_t offset);

PAWL_END_DECLS
