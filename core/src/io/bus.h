/* Taking turns at a peripheral, and cutting a transfer into bursts. Call these masked. */
#pragma once

#include <pawl/driver/claim.h>
#include <pawl/driver/wait.h>
#include <pawl/port/peripherals.h>

/* A transfer that has begun keeps its turn, whoever comes later. If it is cancelled, the hardware
   stays busy with nobody `current`, and its interrupt finds that. */
typedef struct {
    pawl_queue current; /* Of one at most. */
    pawl_queue waiters;
    bool is_busy;
} pawl_turns;

/* If the hardware is free, gives the turn to the next waiter and returns that; or else null. */
pawl_waiter *pawl_turns_next(pawl_turns *turns);

/* The hardware is free. Wakes whoever still has the turn. */
void pawl_turns_end(pawl_turns *turns, pawl_io_result result);

/* A waiter's `source` is its pawl_transfer, with which its device starts. */
typedef struct {
    pawl_turns turns;
    pawl_claim claim;
    uint32_t moved; /* Bytes of the current transfer, before the burst. */
    pawl_burst burst;
} pawl_bus;

/* Checks a transfer, masks, stores it in the device, and parks. */
pawl_status pawl_bus_join(pawl_bus *bus, pawl_waiter *waiter, pawl_transfer *in_device,
                          const pawl_transfer *transfer);

void pawl_bus_load_first(pawl_bus *bus);

/* A burst has ended well. Takes what it has read, and returns true if it has loaded another. */
bool pawl_bus_advance(pawl_bus *bus);
