/* Where Pawl's own files are. A build folder and an installation can both be moved. */
#pragma once

#include "error.h"

typedef struct {
    char *program; /* The one that is running. */
    char *folder;  /* Where that lies. */
    char *prefix;  /* This and the next mean something only once Pawl is installed. */
    char *data;
} installation;

bool installation_find(installation *home, GError **error);
void installation_clear(installation *home);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(installation, installation_clear)
