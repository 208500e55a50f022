#include "output.h"

#include "text.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_plain_file(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool output_fail(const char *path, GError **error)
{
    return fail(error, "%s: cannot write %s: %s", g_get_prgname(), path, g_strerror(errno));
}

bool output_copy(FILE *source, FILE *file)
{
    char piece[64 << 10];
    for (size_t size; (size = fread(piece, 1, sizeof piece, source)) > 0;) {
        if (fwrite(piece, 1, size, file) != size) {
            return false;
        }
    }
    return !ferror(source);
}

/* In place and not by renaming, since a board's drive leaves as soon as it has the last block. */
static bool write_whole(const char *path, FILE *source, GError **error)
{
    sigset_t held, usual;
    const bool is_plain = is_plain_file(path) || !g_file_test(path, G_FILE_TEST_EXISTS);
    (is_plain ? sigfillset : sigemptyset)(&held);
    sigprocmask(SIG_BLOCK, &held, &usual);

    FILE *file = fopen(path, "we");
    bool is_written = source && file && output_copy(source, file);
    is_written &= file && fclose(file) == 0;
    if (!is_written) {
        output_fail(path, error);
        if (file && is_plain_file(path)) {
            unlink(path);
        }
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return is_written;
}

bool output_write(const char *path, const void *bytes, size_t size, GError **error)
{
    g_autoptr(FILE) source = fmemopen((void *)bytes, size, "r");
    return write_whole(path, source, error);
}

withheld output_withhold(const char *path)
{
    FILE *content = path && is_plain_file(path) ? fopen(path, "re") : NULL;
    return (withheld){content && unlink(path) == 0 ? path : NULL, content};
}

bool output_release(const withheld *file, GError **error)
{
    return !file->path || write_whole(file->path, file->content, error);
}

void withheld_clear(withheld *file)
{
    g_clear_pointer(&file->content, fclose);
}

bool output_is_written(FILE *file, const char *name)
{
    if (fflush(file) != 0 || ferror(file)) {
        fprintf(stderr, "%s: cannot write %s: %s\n", g_get_prgname(), name, g_strerror(errno));
        return false;
    }
    return true;
}
