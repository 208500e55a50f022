#include "examples.h"

#include <glib.h>

static const struct {
    const char *command;
    const char *text;
} examples[] = {
    {"pawl", "Examples:\n"
             "  pawl new lamp                 # start a project\n"
             "  pawl run lamp                 # test it in virtual time\n"
             "  pawl run lamp --target qemu   # and on a Cortex-M33\n"},
    {"pawl new", "Examples:\n"
                 "  pawl new lamp   # then `pawl run lamp`\n"},
    {"pawl run", "Examples:\n"
                 "  pawl run lamp.yaml --timeline                  # one scenario, event by event\n"
                 "  pawl run . --target qemu --junit results.xml   # all of a folder, for CI\n"
                 "  pawl run . --sanitize                          # catch bad memory accesses\n"
                 "  pawl run . --coverage coverage                 # then `gcovr coverage`\n"},
    {"pawl explore",
     "Examples:\n"
     "  pawl explore lamp.yaml                            # every schedule\n"
     "  pawl explore lamp.yaml --random --schedules 100   # a sample\n"
     "  pawl explore app.elf --irq 37:2                   # an image of your own\n"},
    {"pawl replay", "Examples:\n"
                    "  pawl replay lamp.yaml --token TOKEN         # as `pawl explore` prints it\n"
                    "  pawl replay lamp.yaml --token TOKEN --gdb   # stop at each interruption\n"},
    {"pawl panel", "Examples:\n"
                   "  pawl panel lamp.yaml   # step through a scenario\n"},
    {"pawl list", "Examples:\n"
                  "  pawl list . --json   # each test's name and file\n"},
    {"pawl drive", "Examples:\n"
                   "  echo 'press: button' | pawl drive lamp.yaml   # one more step\n"},
    {"pawl flash", "Examples:\n"
                   "  pawl flash main.c                         # onto a board\n"
                   "  pawl flash main.c --release               # the build to ship\n"
                   "  pawl flash main.c --output firmware.uf2   # only write the image\n"},
    {"pawl targets", "Examples:\n"
                     "  pawl targets   # what --target takes\n"},
    {"pawl schema", "Examples:\n"
                    "  pawl schema >scenario.schema.json   # after an upgrade of Pawl\n"},
};

const char *examples_of(const char *command)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        if (g_strcmp0(command, examples[i].command) == 0) {
            return examples[i].text;
        }
    }
    return NULL;
}
