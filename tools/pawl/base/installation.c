#include "installation.h"

bool installation_find(installation *home, GError **error)
{
    home->program = g_file_read_link("/proc/self/exe", error);
    if (!home->program) {
        return false;
    }
    home->folder = g_path_get_dirname(home->program);
    home->prefix = g_path_get_dirname(home->folder);
    home->data = g_build_filename(home->prefix, PAWL_DATA_DIR, NULL);
    return true;
}

void installation_clear(installation *home)
{
    g_free(home->program);
    g_free(home->folder);
    g_free(home->prefix);
    g_free(home->data);
}
