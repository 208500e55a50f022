/* A running target, and the link to its player. */
#pragma once

#include "launch.h"

#include <pawl/harness/protocol.h>

typedef struct {
    launch processes;
    size_t size;
    size_t position;
    uint8_t inbox[16 * PAWL_MESSAGE_MAX];
} device;

device *device_start(const image *built, const launch_options *options, GError **error);

/* A copy of a simulator that waits for the reply to a PAUSED, as both then do; or null. */
device *device_fork(device *paused);

/* After its verdict a target ends by itself, and may write out a profile as it does. */
void device_await_end(device *running);

/* Leaves no process behind. */
void device_stop(device *running);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(device, device_stop)

/* Whether the target has begun another message, or is lost, by the end of the timeout. */
bool device_has_message(const device *running, int timeout_ms);

/* Waits for the next message, whose texts last until the next call. The error tells how the target
   was lost. */
bool device_receive(device *running, pawl_message *message, GError **error);

/* A reply that cannot be sent shows as a lost target at the next receive. */
void device_reply(device *running, const void *bytes, size_t size);
