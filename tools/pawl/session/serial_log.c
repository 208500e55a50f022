#include "serial_log.h"

#include <errno.h>
#include <unistd.h>

enum { TAIL_MAX = 64 << 10 };

static bool spill_tail(serial_log *log, GError **error)
{
    log->file = log->file ?: tmpfile();
    if (!log->file || fwrite(log->tail->str, 1, log->tail->len, log->file) != log->tail->len ||
        fflush(log->file) != 0) {
        return fail(error, "cannot keep the serial output in a temporary file: %s",
                    g_strerror(errno));
    }
    g_string_truncate(log->tail, 0);
    return true;
}

bool serial_log_append(serial_log *log, const char *bytes, size_t size, GError **error)
{
    log->tail = g_string_append_len(log->tail ?: g_string_new(NULL), bytes, (gssize)size);
    log->size += size;
    return log->tail->len < TAIL_MAX || spill_tail(log, error);
}

static uint64_t size_on_disk(const serial_log *log)
{
    return log->tail ? log->size - log->tail->len : 0;
}

GString *serial_log_read(const serial_log *log, uint64_t offset, size_t size)
{
    size = MIN(size, log->size - MIN(offset, log->size));
    GString *text = g_string_sized_new(size);
    const uint64_t on_disk = size_on_disk(log);
    if (offset < on_disk) {
        const ssize_t got =
            pread(fileno(log->file), text->str, MIN(size, on_disk - offset), (off_t)offset);
        g_string_set_size(text, (size_t)MAX(got, 0));
    }
    if (text->len < size && offset + text->len >= on_disk) {
        g_string_append_len(text, log->tail->str + (offset + text->len - on_disk),
                            (gssize)(size - text->len));
    }
    return text;
}

bool serial_log_fork(const serial_log *log, serial_log *copy)
{
    *copy = (serial_log){.size = log->size};
    copy->tail = log->tail ? g_string_new_len(log->tail->str, (gssize)log->tail->len) : NULL;
    if (!log->file) {
        return true;
    }
    /* Unlike a duplicate descriptor, this has a position of its own. */
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(log->file));
    copy->file = fopen(path, "r+e");
    return copy->file && fseeko(copy->file, (off_t)size_on_disk(log), SEEK_SET) == 0;
}

void serial_log_clear(serial_log *log)
{
    g_clear_pointer(&log->file, fclose);
    if (log->tail) {
        g_string_free(g_steal_pointer(&log->tail), true);
    }
}
