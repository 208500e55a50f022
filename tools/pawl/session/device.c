#include "device.h"

#include <poll.h>
#include <sys/wait.h>

/* A target that works reports its progress several times a second. */
enum { SILENCE_LIMIT_S = 30 };

device *device_start(const image *built, const launch_options *options, GError **error)
{
    g_autoptr(device) running = g_new0(device, 1);
    return launch_start(&running->processes, built, options, error) ? g_steal_pointer(&running)
                                                                    : NULL;
}

void device_stop(device *running)
{
    launch_clear(&running->processes);
    g_free(running);
}

static bool speaks_within(const device *running, int timeout_ms)
{
    struct pollfd link = {.fd = running->processes.from_target, .events = POLLIN};
    return poll(&link, 1, timeout_ms) != 0;
}

static bool has_spoken(const device *running)
{
    return speaks_within(running, running->processes.is_debugged ? -1 : SILENCE_LIMIT_S * 1000);
}

bool device_has_message(const device *running, int timeout_ms)
{
    return running->position < running->size || speaks_within(running, timeout_ms);
}

void device_await_end(device *running)
{
    has_spoken(running);
}

static bool fill_inbox(device *running, GError **error)
{
    running->size -= running->position;
    memmove(running->inbox, running->inbox + running->position, running->size);
    running->position = 0;

    if (!has_spoken(running)) {
        return fail(error, "the target has been silent for %d s; is it blocked in a system call?",
                    SILENCE_LIMIT_S);
    }
    const ssize_t received = read(running->processes.from_target, running->inbox + running->size,
                                  sizeof running->inbox - running->size);
    if (received > 0) {
        running->size += (size_t)received;
        return true;
    }
    const int status = launch_end(&running->processes);
    if (WIFSIGNALED(status)) {
        return fail(error, "the target ended without a verdict: %s", g_strsignal(WTERMSIG(status)));
    }
    return fail(error, "the target ended without a verdict, with status %d", WEXITSTATUS(status));
}

bool device_receive(device *running, pawl_message *message, GError **error)
{
    for (;;) {
        const ptrdiff_t size = pawl_message_decode(message, running->inbox + running->position,
                                                   running->size - running->position);
        if (size > 0) {
            running->position += (size_t)size;
            return true;
        }
        if (size == PAWL_DECODE_MALFORMED) {
            return fail(error, "the target sent a malformed message");
        }
        if (!fill_inbox(running, error)) {
            return false;
        }
    }
}

void device_reply(device *running, const void *bytes, size_t size)
{
    uint8_t reply[2 + PAWL_REPLY_MAX] = {(uint8_t)size, (uint8_t)(size >> 8)};
    memcpy(reply + 2, bytes, size);
    launch_send(&running->processes, reply, 2 + size);
}

device *device_fork(device *paused)
{
    pawl_message message = {.kind = PAWL_MESSAGE_FORK};
    uint8_t reply[PAWL_MESSAGE_MAX];
    device_reply(paused, reply, pawl_message_encode(&message, reply));
    g_autoptr(device) copy = g_new0(device, 1);
    const bool is_forked = launch_fork(&paused->processes, &copy->processes);
    /* Each asks its question again. */
    return device_receive(paused, &message, NULL) && is_forked &&
                   device_receive(copy, &message, NULL)
               ? g_steal_pointer(&copy)
               : NULL;
}
