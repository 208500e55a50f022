/* pawl targets */
#include "commands.h"
#include "options.h"
#include "target/target.h"

int command_targets(char **arguments)
{
    g_autoptr(GError) error = NULL;
    if (!options_parse_none(arguments, "Prints the names that --target takes, one on each line.",
                            &error)) {
        return command_refuse(error, false);
    }
    g_auto(GStrv) names = target_names(TARGETS_ALL, &error);
    if (!names) {
        return command_refuse(error, false);
    }
    for (char **name = names; *name; name++) {
        puts(*name);
    }
    return command_end(EXIT_PASSED);
}
