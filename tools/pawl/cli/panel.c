/* pawl panel: becomes the window's own program, which lies beside this one. */
#include "base/installation.h"
#include "commands.h"

#include <errno.h>
#include <unistd.h>

int command_panel(char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_auto(installation) home = {0};
    if (!installation_find(&home, &error)) {
        return command_refuse(error, false);
    }
    g_autofree char *program = g_build_filename(home.folder, "pawl-panel", NULL);
    execv(program, arguments);
    if (errno == ENOENT) {
        set_error(&error,
                  "pawl panel: Pawl was built without it. Install SDL2, SDL2_ttf and fontconfig "
                  "(Debian: libsdl2-dev libsdl2-ttf-dev libfontconfig-dev), and build again");
    } else {
        set_error(&error, "pawl panel: cannot start %s: %s", program, g_strerror(errno));
    }
    return command_refuse(error, false);
}
