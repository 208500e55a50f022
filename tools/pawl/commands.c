#include "commands.h"

#include "reports.h"

#include <errno.h>

int command_refuse(const GError *error, bool as_json)
{
    fprintf(stderr, "%s\n", error->message);
    if (as_json) {
        report_json_error(error, stdout);
    }
    return EXIT_BAD_INPUT;
}

bool command_is_written(FILE *file, const char *name)
{
    if (fflush(file) != 0 || ferror(file)) {
        fprintf(stderr, "%s: cannot write %s: %s\n", g_get_prgname(), name, g_strerror(errno));
        return false;
    }
    return true;
}

int command_end(int status)
{
    return command_is_written(stdout, "the output") ? status : EXIT_BAD_INPUT;
}

bool command_finish_trace(trace *recorder, const withheld *file, GError **error)
{
    return !recorder ||
           ((trace_finish(recorder) || fail(error, "%s: there is no trace", g_get_prgname())) &&
            output_release(file, error));
}
