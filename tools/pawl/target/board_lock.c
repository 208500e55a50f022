#include "board_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Linux refuses O_CREAT on another user's file in a shared folder. */
static int open_shared(const char *path)
{
    const int flags = O_RDONLY | O_NOFOLLOW | O_CLOEXEC;
    const int created = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (created < 0) {
        return errno == EEXIST ? open(path, flags) : -1;
    }
    fchmod(created, 0444); /* For every user, whatever the umask. */
    return created;
}

int board_lock(const target *board, GError **error)
{
    const int lock = open_shared(board->lock_path);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) {
        return lock;
    }
    if (lock >= 0) {
        fputs("Waiting for the board, which another run is using.\n", stderr);
    }
    if (lock >= 0 && flock(lock, LOCK_EX) == 0) {
        return lock;
    }
    set_error(error, "cannot reserve the board through %s: %s", board->lock_path,
              g_strerror(errno));
    if (lock >= 0) {
        close(lock);
    }
    return -1;
}
