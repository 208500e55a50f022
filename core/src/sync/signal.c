#include "copy.h"

#include <pawl/driver/wait.h>
#include <pawl/signal.h>

PAWL_INLINE bool take(pawl_signal *signal, size_t offset, size_t size, void *destination)
{
    PAWL_REQUIRE(*(const unsigned char *)&signal->full <= 1,
                 "this signal did not start as zero; on a stack, give it `= {0}`");
    if (!signal->full) {
        return false;
    }
    signal->full = false;
    pawl_copy_element(destination, (char *)signal + offset, size);
    return true;
}

PAWL_INLINE void keep(pawl_signal *signal, size_t offset, size_t size, const void *source)
{
    pawl_copy_element((char *)signal + offset, source, size);
    signal->full = true;
}

PAWL_HOT void pawl_signal_put(pawl_signal *signal, size_t offset, size_t size, const void *source)
{
    const uint32_t state = pawl_critical_enter();
    pawl_waiter *waiter = pawl_queue_pop(&signal->waiters);
    if (waiter) {
        pawl_copy_element(waiter->destination, source, size);
        pawl_wake(waiter);
    } else {
        keep(signal, offset, size, source);
    }
    pawl_critical_exit(state);
}

PAWL_HOT bool pawl_signal_take(pawl_signal *signal, size_t offset, size_t size, void *destination)
{
    const uint32_t state = pawl_critical_enter();
    const bool taken = take(signal, offset, size, destination);
    pawl_critical_exit(state);
    return taken;
}

PAWL_HOT pawl_status pawl_signal_wait_start(pawl_waiter *waiter, pawl_signal *signal, size_t offset,
                                            size_t size, void *destination)
{
    pawl_require_lasting(destination);
    pawl_wait_begin(waiter);
    if (take(signal, offset, size, destination)) {
        return PAWL_DONE;
    }
    waiter->destination = destination;
    return pawl_park(&signal->waiters, waiter);
}

/* Within one executor, only a wake or a park needs the mask. */

PAWL_HOT void pawl_signal_put_local(pawl_signal *signal, size_t offset, size_t size,
                                    const void *source)
{
    if (signal->waiters.first) {
        pawl_signal_put(signal, offset, size, source);
    } else {
        keep(signal, offset, size, source);
    }
}

PAWL_HOT bool pawl_signal_take_local(pawl_signal *signal, size_t offset, size_t size,
                                     void *destination)
{
    return take(signal, offset, size, destination);
}

PAWL_HOT pawl_status pawl_signal_wait_start_local(pawl_waiter *waiter, pawl_signal *signal,
                                                  size_t offset, size_t size, void *destination)
{
    pawl_require_lasting(destination);
    pawl_require_may_wait(waiter);
    return take(signal, offset, size, destination)
               ? PAWL_DONE
               : pawl_signal_wait_start(waiter, signal, offset, size, destination);
}
