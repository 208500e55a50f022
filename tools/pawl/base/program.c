#include "program.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

bool program_is_installed(const char *program, GError **error)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path ||
           fail(error, "%s is not installed, or not on PATH (Debian: %s)", program, program);
}

static void prepare_child(void *input)
{
    /* Unlike SIGKILL, this lets it end its own children. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGTERM, SIG_DFL);
    dup2(*(const int *)input, STDIN_FILENO);
}

bool program_run(const char *folder, const char *const *words, int lock, char **output,
                 bool *succeeded, GError **error)
{
    int status = -1;
    const bool has_run = g_spawn_sync(folder, (char **)words, NULL, G_SPAWN_SEARCH_PATH,
                                      prepare_child, &lock, output, NULL, &status, error);
    *succeeded = status == 0;
    return has_run;
}
