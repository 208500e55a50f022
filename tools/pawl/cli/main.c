#include "base/error.h"
#include "commands.h"
#include "examples.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(char **arguments);
    const char *summary;
} commands[] = {
    {"new", command_new, "Make a project in a folder"},
    {"run", command_run, "Build and run scenarios, or plain C firmware"},
    {"explore", command_explore, "Search the orders of interrupts for a race"},
    {"replay", command_replay, "Repeat what a search has found"},
    {"panel", command_panel, "Step virtual time in a window"},
    {"list", command_list, "Check scenarios and name them, without running any"},
    {"drive", command_drive, "Play steps from standard input, for another program"},
    {"flash", command_flash, "Build firmware for a Pico 2, and copy it to the board"},
    {"targets", command_targets, "Name the targets"},
    {"schema", command_schema, "Print the JSON Schema of scenarios, for an editor"},
};

static void print_usage(FILE *file)
{
    fputs("Usage: pawl COMMAND TEST... [OPTION...]\n\nCommands:\n", file);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        fprintf(file, "  %-9s %s\n", commands[i].name, commands[i].summary);
    }
    fprintf(file, "\n%s", examples_of("pawl"));
    fputs("\n`pawl COMMAND --help` lists a command's options, and `pawl --version` the version.\n"
          "Exit status: 0 passed, 1 failed, 2 bad input or set-up, 3 a search stopped early.\n",
          file);
}

/* Or the next file to be opened would stand in for a closed stream, and get its text. */
static void occupy_closed_streams(void)
{
    int spare;
    do {
        spare = open("/dev/null", O_RDONLY);
    } while (spare >= 0 && spare <= STDERR_FILENO);
    if (spare >= 0) {
        close(spare);
    }
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    /* Output is UTF-8 in English wherever it runs, so that it is the same everywhere. */
    setlocale(LC_CTYPE, "C.UTF-8");

    g_set_prgname("pawl");
    const char *word = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(word, commands[i].name)) {
            g_autofree char *name = g_strconcat("pawl ", word, NULL);
            g_set_prgname(name);
            return commands[i].run(argv + 1);
        }
    }
    if (g_str_equal(word, "--version")) {
        puts("pawl " PAWL_VERSION);
        return command_end(EXIT_PASSED);
    }
    if (g_str_equal(word, "--help") || g_str_equal(word, "-h")) {
        print_usage(stdout);
        return command_end(EXIT_PASSED);
    }
    if (*word) {
        fprintf(stderr, "pawl: unknown command `%s`\n", word);
    }
    print_usage(stderr);
    return EXIT_BAD_INPUT;
}
