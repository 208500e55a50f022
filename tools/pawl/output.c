#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_plain_file(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* In place and not by renaming, since a board's drive leaves as soon as it has the last block. */
bool output_write(const char *path, const void *bytes, size_t size, GError **error)
{
    sigset_t held, usual;
    const bool is_plain = is_plain_file(path) || !g_file_test(path, G_FILE_TEST_EXISTS);
    (is_plain ? sigfillset : sigemptyset)(&held);
    sigprocmask(SIG_BLOCK, &held, &usual);

    FILE *file = fopen(path, "we");
    bool is_written = file && fwrite(bytes, 1, size, file) == size;
    is_written &= file && fclose(file) == 0;
    if (!is_written) {
        g_set_error(error, PAWL_ERROR, 0, "%s: cannot write %s: %s", g_get_prgname(), path,
                    g_strerror(errno));
        if (file && is_plain_file(path)) {
            unlink(path);
        }
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return is_written;
}

withheld output_withhold(const char *path)
{
    const int descriptor = path && is_plain_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return (withheld){descriptor >= 0 && unlink(path) == 0 ? path : NULL, descriptor};
}

bool output_release(const withheld *file, GError **error)
{
    if (!file->path) {
        return true;
    }
    g_autoptr(GMappedFile) content = g_mapped_file_new_from_fd(file->descriptor, false, error);
    return content && output_write(file->path, g_mapped_file_get_contents(content),
                                   g_mapped_file_get_length(content), error);
}

void withheld_clear(withheld *file)
{
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
}
