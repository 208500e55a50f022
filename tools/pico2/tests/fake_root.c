/* Preloaded by the tests, it shows pawl-pico2 the devices under FAKE_ROOT and none of the
   machine's. So the real search for drives and ports runs, and no test can reach a real board. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static bool is_faking(void)
{
    return !strcmp(program_invocation_short_name, "pawl-pico2");
}

static const char *moved(const char *path)
{
    static char result[PATH_MAX];
    const bool is_device = starts_with(path, "/sys/") || starts_with(path, "/dev/tty") ||
                           starts_with(path, "/proc/self/mounts");
    if (!(is_faking() && is_device) && strcmp(path, "/tmp/pawl-board.lock") != 0) {
        return path;
    }
    snprintf(result, sizeof result, "%s%s", getenv("FAKE_ROOT"), path);
    return result;
}

/* Root may open anything, so a refusal is staged: by a file of the same name and `.denied`. */
static bool is_denied(const char *path)
{
    char marker[PATH_MAX + sizeof ".denied"];
    snprintf(marker, sizeof marker, "%s.denied", moved(path));
    const bool denied = is_faking() && access(marker, F_OK) == 0;
    errno = denied ? EACCES : errno;
    return denied;
}

/* Each takes the place of the C library's function of that name. The arguments behind the path are
   passed on as two words, which covers them all. */
#define REDIRECT(name, refusal)                                                                    \
    long fake_##name(const char *path, long first, long second) __asm__(#name);                    \
    long fake_##name(const char *path, long first, long second)                                    \
    {                                                                                              \
        long (*const real)(const char *, long, long) = dlsym(RTLD_NEXT, #name);                    \
        return is_denied(path) ? refusal : real(moved(path), first, second);                       \
    }

REDIRECT(open, -1)
REDIRECT(open64, -1)
REDIRECT(__open_2, -1)
REDIRECT(fopen, 0)
REDIRECT(fopen64, 0)
REDIRECT(opendir, 0)
REDIRECT(setmntent, 0)

ssize_t fake_readlink(const char *path, char *target, size_t size) __asm__("readlink");
ssize_t fake_readlink(const char *path, char *target, size_t size)
{
    return readlinkat(AT_FDCWD, moved(path), target, size);
}

int fake_lstat(const char *path, struct stat *status) __asm__("lstat");
int fake_lstat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, moved(path), status, AT_SYMLINK_NOFOLLOW);
}

/* Where an older libserialport's lstat goes. */
int fake_lxstat(int version, const char *path, struct stat *status) __asm__("__lxstat");
int fake_lxstat(int version __attribute__((unused)), const char *path, struct stat *status)
{
    return fake_lstat(path, status);
}

/* A fake port is a link to a pseudo-terminal, and must keep its own name. */
char *fake_realpath(const char *path, char *result) __asm__("realpath");
char *fake_realpath(const char *path, char *result)
{
    char *(*const real)(const char *, char *) = dlsym(RTLD_NEXT, "realpath");
    if (is_faking() && starts_with(path, "/dev/tty")) {
        return access(moved(path), F_OK) == 0 ? strdup(path) : NULL;
    }
    return real(moved(path), result);
}

/* A pseudo-terminal has no modem lines. */
int fake_ioctl(int descriptor, unsigned long request, void *argument) __asm__("ioctl");
int fake_ioctl(int descriptor, unsigned long request, void *argument)
{
    int (*const real)(int, unsigned long, void *) = dlsym(RTLD_NEXT, "ioctl");
    if (request == TIOCMGET) {
        *(int *)argument = 0;
    }
    return request == TIOCMGET || request == TIOCMBIS || request == TIOCMBIC
               ? 0
               : real(descriptor, request, argument);
}
