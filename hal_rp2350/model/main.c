/* pawl-pico2-model. The machine plays or searches firmware that runs alone. An image that has the
   harness plays its own steps over its cable, and at the terminal any image just runs. */
#include "../host/relay.h"
#include "cable.h"
#include "machine/board.h"
#include "machine/image.h"

#include <stdio.h>

enum { EXIT_BAD_INPUT = 2 };

static gboolean take_pin(const char *option G_GNUC_UNUSED, const char *text,
                         void *unused G_GNUC_UNUSED, GError **error)
{
    return cable_plan_pin_change(text, error);
}

int main(int argc, char **argv)
{
    static cable_options options;
    static int job;
    static const GOptionEntry entries[] = {
        {"terminal", 0, 0, G_OPTION_ARG_NONE, &options.is_terminal,
         "Join the cable to standard input and output; the input's end sets 1200 baud", NULL},
        {"for", 0, 0, G_OPTION_ARG_INT, &options.duration_ms,
         "At the terminal, end after this long", "MS"},
        {"pin", 0, 0, G_OPTION_ARG_CALLBACK, take_pin, "Drive a pin from outside", "PIN=0|1|z@MS"},
        {"gdb", 0, 0, G_OPTION_ARG_INT, &options.gdb_listener,
         "Wait for gdb on this listening socket", "FD"},
        {"job", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &job, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("IMAGE");
    g_option_context_set_summary(
        context,
        "Runs an ELF or UF2 image on a strict model of the RP2350. PAWL_MODEL_CABLE names\n"
        "the cable: USB to linux (the default), macos or windows, or else uart.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &words, &error) || g_strv_length(words) != 2) {
        fprintf(stderr, "%s: %s\n", g_get_prgname(),
                error ? error->message : "name one image; see --help");
        return EXIT_BAD_INPUT;
    }
    if (!options.is_terminal && !image_file_defines(words[1], "pawl_device_start")) {
        machine_main(argc, argv);
    }
    if (job) {
        relay_refuse("an image with the harness cannot be searched; link it with pawl-pico2");
    }
    cable_run(words[1], &options);
}
