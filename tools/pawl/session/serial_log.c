#include "serial_log.h"

#include <errno.h>
#include <unistd.h>

static bool cannot_keep(GError **error)
{
    return fail(error, "cannot keep the serial output in a temporary file: %s", g_strerror(errno));
}

bool serial_log_append(serial_log *log, const char *bytes, size_t size, GError **error)
{
    if (!log->file) {
        log->file = tmpfile();
    }
    if (!log->file || fwrite(bytes, 1, size, log->file) != size) {
        return cannot_keep(error);
    }
    log->size += size;
    return true;
}

bool serial_log_flush(const serial_log *log, GError **error)
{
    return !log->file || (fflush(log->file) == 0 && !ferror(log->file)) || cannot_keep(error);
}

GString *serial_log_read(const serial_log *log, uint64_t offset, size_t size)
{
    size = MIN(size, log->size - MIN(offset, log->size));
    GString *text = g_string_sized_new(size);
    if (log->file && fflush(log->file) == 0) {
        const ssize_t got = pread(fileno(log->file), text->str, size, (off_t)offset);
        g_string_set_size(text, (size_t)MAX(got, 0));
    }
    return text;
}

bool serial_log_fork(const serial_log *log, serial_log *copy)
{
    *copy = (serial_log){.size = log->size};
    if (!log->file) {
        return true;
    }
    /* Unlike a duplicate descriptor, this has a position of its own. */
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(log->file));
    copy->file = fflush(log->file) == 0 ? fopen(path, "r+e") : NULL;
    return copy->file && fseeko(copy->file, (off_t)log->size, SEEK_SET) == 0;
}

void serial_log_clear(serial_log *log)
{
    g_clear_pointer(&log->file, fclose);
}
