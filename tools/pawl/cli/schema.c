/* pawl schema */
#include "scenario/schema.h"
#include "commands.h"
#include "options.h"
#include "report/reports.h"

int command_schema(char **arguments)
{
    g_autoptr(GError) error = NULL;
    if (!options_parse_none(arguments, "Prints the JSON Schema of scenarios.", &error)) {
        return command_refuse(error, false);
    }
    json_t *schema = schema_generate(&error);
    if (!schema) {
        return command_refuse(error, false);
    }
    report_json_write(schema, stdout);
    return command_end(EXIT_PASSED);
}
