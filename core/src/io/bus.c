#include "bus.h"

enum { FILLER = 0xFF };

pawl_waiter *pawl_turns_next(pawl_turns *turns)
{
    if (turns->is_busy || !turns->waiters.first) {
        return NULL;
    }
    turns->is_busy = true;
    pawl_park(&turns->current, pawl_queue_pop(&turns->waiters));
    return turns->current.first;
}

void pawl_turns_end(pawl_turns *turns, pawl_io_result result)
{
    turns->is_busy = false;
    pawl_waiter *waiter = pawl_queue_pop(&turns->current);
    if (waiter) {
        waiter->amount = (uint16_t)result;
        pawl_wake(waiter);
    }
}

static bool has_waiter_for(const pawl_queue *queue, const pawl_transfer *transfer)
{
    for (const pawl_waiter *each = queue->first; each; each = each->next) {
        if (each->source == transfer) {
            return true;
        }
    }
    return false;
}

pawl_status pawl_bus_join(pawl_bus *bus, pawl_waiter *waiter, pawl_transfer *in_device,
                          const pawl_transfer *transfer)
{
    PAWL_REQUIRE(transfer->head_size || transfer->size, "a transfer moves at least one byte");
    PAWL_REQUIRE((transfer->head || !transfer->head_size) &&
                     (transfer->out || transfer->in || !transfer->size),
                 "a transfer was given a null buffer");
    pawl_require_lasting(in_device);
    pawl_require_lasting(transfer->head);
    pawl_require_lasting(transfer->out);
    pawl_require_lasting(transfer->in);
    pawl_wait_begin(waiter);
    PAWL_REQUIRE(!has_waiter_for(&bus->turns.current, in_device) &&
                     !has_waiter_for(&bus->turns.waiters, in_device),
                 "this device is busy with another transfer; give each task a copy of it");
    *in_device = *transfer;
    waiter->source = in_device;
    waiter->amount = PAWL_IO_UNFINISHED;
    return pawl_park(&bus->turns.waiters, waiter);
}

static void load(pawl_bus *bus)
{
    const pawl_transfer *transfer = bus->turns.current.first->source;
    pawl_burst *burst = &bus->burst;
    const uint32_t left = (uint32_t)transfer->head_size + transfer->size - bus->moved;
    burst->is_first = !bus->moved;
    burst->is_last = left <= PAWL_BURST_MAX;
    burst->size = (uint8_t)(burst->is_last ? left : PAWL_BURST_MAX);
    burst->write_size = 0;
    for (uint32_t i = 0, at = bus->moved; i < burst->size; i++, at++) {
        const bool is_head = at < transfer->head_size;
        burst->bytes[i] = is_head         ? transfer->head[at]
                          : transfer->out ? transfer->out[at - transfer->head_size]
                                          : FILLER;
        burst->write_size += is_head || transfer->out;
    }
}

void pawl_bus_load_first(pawl_bus *bus)
{
    bus->moved = 0;
    load(bus);
}

bool pawl_bus_advance(pawl_bus *bus)
{
    if (!bus->turns.current.first) {
        return false;
    }
    const pawl_transfer *transfer = bus->turns.current.first->source;
    for (uint32_t i = 0; i < bus->burst.size; i++, bus->moved++) {
        if (transfer->in && bus->moved >= transfer->head_size) {
            transfer->in[bus->moved - transfer->head_size] = bus->burst.bytes[i];
        }
    }
    if (bus->burst.is_last) {
        return false;
    }
    load(bus);
    return true;
}
