#include "device.h"

#include <errno.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* A target that works reports its progress several times a second. */
enum { LINK_FD = 3, SILENCE_LIMIT_S = 30 };

static void prepare_child(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Whatever bypasses the console must not get into a report on standard output. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    /* So that even addresses repeat from run to run, where the system allows it. */
    personality(ADDR_NO_RANDOMIZE);
}

device *device_start(const image *built, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        g_set_error(error, PAWL_ERROR, 0, "cannot make a link: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(device) running = g_new0(device, 1);
    running->link = ends[0];

    const bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *[]){built->path, "firmware", NULL}, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, prepare_child, NULL, -1, -1, -1,
        &ends[1], (const int[]){LINK_FD}, 1, &running->process, NULL, NULL, NULL, error);
    close(ends[1]);
    return started ? g_steal_pointer(&running) : NULL;
}

static int reap(device *running)
{
    int status = 0;
    if (running->process) {
        kill(running->process, SIGKILL);
        waitpid(running->process, &status, 0);
        running->process = 0;
    }
    return status;
}

void device_stop(device *running)
{
    reap(running);
    close(running->link);
    g_free(running);
}

static bool has_spoken(const device *running)
{
    struct pollfd link = {.fd = running->link, .events = POLLIN};
    return poll(&link, 1, SILENCE_LIMIT_S * 1000) != 0;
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
    const ssize_t received =
        read(running->link, running->inbox + running->size, sizeof running->inbox - running->size);
    if (received > 0) {
        running->size += (size_t)received;
        return true;
    }
    const int status = reap(running);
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
    send(running->link, reply, 2 + size, MSG_NOSIGNAL);
}
