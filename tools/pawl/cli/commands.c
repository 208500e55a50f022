#include "commands.h"

#include "report/reports.h"

int command_refuse(const GError *error, bool as_json)
{
    fprintf(stderr, "%s\n", error->message);
    if (as_json) {
        report_json_error(error, stdout);
    }
    return EXIT_BAD_INPUT;
}

int command_end(int status)
{
    return output_is_written(stdout, "the output") ? status : EXIT_BAD_INPUT;
}

bool command_finish_trace(trace *recorder, const withheld *file, GError **error)
{
    return !recorder ||
           ((trace_finish(recorder) || fail(error, "%s: there is no trace", g_get_prgname())) &&
            output_release(file, error));
}
