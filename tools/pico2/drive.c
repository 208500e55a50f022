#include "drive.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>

#define BLOCK_DEVICES "/sys/class/block"

static char *read_entry(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

static bool names_an_rp2350(const char *folder)
{
    g_autofree char *about = read_entry(folder, "INFO_UF2.TXT");
    return about && strstr(about, "Board-ID: RP2350");
}

/* Any stick may hold a copy of that file, so the USB device above the drive decides. */
static bool is_boot_partition(const char *name)
{
    g_autofree char *entry = g_build_filename(BLOCK_DEVICES, name, NULL);
    g_autofree char *partition = read_entry(entry, "partition");
    g_autofree char *folder = partition ? realpath(entry, NULL) : NULL;
    for (char *end; folder && (end = strrchr(folder, '/')); *end = '\0') {
        g_autofree char *vendor = read_entry(folder, "idVendor");
        g_autofree char *product = read_entry(folder, "idProduct");
        if (vendor && product) {
            return g_str_equal(vendor, "2e8a") && g_str_equal(product, "000f");
        }
    }
    return false;
}

GPtrArray *drives_find(void)
{
    GPtrArray *drives = g_ptr_array_new_with_free_func(g_free);
    const char *named = g_getenv("PAWL_PICO2_DRIVE");
    if (named) {
        if (names_an_rp2350(named)) {
            g_ptr_array_add(drives, g_strdup(named));
        }
        return drives;
    }
    g_autoptr(GDir) devices = g_dir_open(BLOCK_DEVICES, 0, NULL);
    for (const char *name; devices && (name = g_dir_read_name(devices));) {
        if (is_boot_partition(name)) {
            g_ptr_array_add(drives, g_build_filename("/dev", name, NULL));
        }
    }
    return drives;
}

/* A mount that the board before left behind has no readable file, and so does not count. */
static char *find_mount(const char *device)
{
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    char *folder = NULL;
    for (const struct mntent *mount; mounts && !folder && (mount = getmntent(mounts));) {
        if (g_str_equal(mount->mnt_fsname, device) && names_an_rp2350(mount->mnt_dir)) {
            folder = g_strdup(mount->mnt_dir);
        }
    }
    if (mounts) {
        endmntent(mounts);
    }
    return folder;
}

char *drive_mount(const char *drive, GError **error)
{
    char *folder = g_getenv("PAWL_PICO2_DRIVE") ? g_strdup(drive) : find_mount(drive);
    if (folder) {
        return folder;
    }
    const char *command[] = {"udisksctl", "mount", "--no-user-interaction", "-b", drive, NULL};
    g_spawn_sync(NULL, (char **)command, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL, NULL, NULL);
    set_error(error,
              "the board's drive %s is not mounted, and udisksctl (Debian: udisks2) has not "
              "mounted it",
              drive);
    return NULL;
}

bool drive_write(const char *folder, const GByteArray *uf2, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "pawl.uf2", NULL);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file < 0) {
        return fail(error, "cannot write to the board's drive %s: %s", folder, g_strerror(errno));
    }
    const ssize_t written = write(file, uf2->data, uf2->len);
    const int cause = written < 0 ? errno : ENOSPC;
    fsync(file); /* It may well fail, as the board leaves at once. */
    close(file);
    return written == (ssize_t)uf2->len ||
           fail(error, "cannot write %s: %s", path, g_strerror(cause));
}
