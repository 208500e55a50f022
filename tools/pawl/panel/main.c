/* The program that `pawl panel` becomes. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "explore/explorer.h"
#include "panel.h"
#include "scenario/collect.h"
#include "source.h"
#include "viewport.h"

#include <locale.h>

enum { WIDTH = 1400, HEIGHT = 900, FIRST_STEP_US = 10 * G_TIME_SPAN_MILLISECOND };

typedef struct {
    options common;
    char *token;
    char *transcript;
    double scale;
} request;

static void request_clear(request *asked)
{
    options_clear(&asked->common);
    g_free(asked->token);
    g_free(asked->transcript);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, request_clear)

static bool read_request(request *asked, char **arguments, GError **error)
{
    const GOptionEntry entries[] = {
        {"token", 0, 0, G_OPTION_ARG_STRING, &asked->token,
         "Step through a finding of `pawl explore`", "TOKEN"},
        {"scale", 0, 0, G_OPTION_ARG_DOUBLE, &asked->scale,
         "Draw so many times larger (default: by the display)", "1..4"},
        {"transcript", 0, 0, G_OPTION_ARG_FILENAME, &asked->transcript,
         "Describe each frame as a line of JSON, in a new file", "FILE"},
        {0},
    };
    if (!options_parse(&asked->common, arguments,
                       "Opens a window that steps a scenario, or C files, through virtual time.",
                       entries, WORDS("define", "include-dir", "cflags", "seed", "work-limit"),
                       error)) {
        return false;
    }
    if (asked->common.json || !g_str_equal(asked->common.target, "sim")) {
        return fail(error, "pawl panel: it shows the simulator, and takes neither --json nor "
                           "another --target; `pawl run --trace` takes both");
    }
    return !asked->scale || (asked->scale >= 1 && asked->scale <= 4) ||
           fail(error, "pawl panel: --scale runs from 1 to 4");
}

static bool show(panel *self, const request *asked, GError **error)
{
    g_autoptr(canvas) paint = canvas_open(WIDTH, HEIGHT, asked->scale, error);
    if (!paint) {
        return false;
    }
    g_autoptr(FILE) transcript = asked->transcript ? fopen(asked->transcript, "wxe") : NULL;
    if (asked->transcript && !transcript) {
        return output_fail(asked->transcript, error);
    }
    g_autofree char *name = text_one_line(self->test->name);
    g_autofree char *title = g_strconcat(name, " – Pawl", NULL);
    canvas_set_title(paint, title);

    self->sources = sources_new();
    self->hotspots = g_array_new(false, false, sizeof(hotspot));
    self->typed = g_string_new(NULL);
    self->paint = paint;
    self->pointer = (SDL_FPoint){-1, -1};
    panel_run(self, transcript);
    g_free(self->notice);
    g_string_free(self->typed, true);
    g_array_unref(self->hotspots);
    g_hash_table_unref(self->sources);
    return true;
}

static bool show_run(const scenario *test, const request *asked, GError **error)
{
    if (firmware_needs_machine(&test->firmware)) {
        return fail(error, "pawl panel: it shows the simulator, and this test needs the target "
                           "`m33`; `pawl run --trace` takes it");
    }
    g_autoptr(target) chip = target_load_as(asked->common.target, asked->common.is_release, error);
    if (!chip) {
        return false;
    }
    g_auto(build_cache) cache = build_cache_new(chip);
    const image *built = build_cache_image(&cache, &test->firmware, error);
    if (!built) {
        scenario_blame(test, error);
        return false;
    }
    const session_options playing = {.seed = asked->common.seed,
                                     .work_limit = asked->common.work_limit};
    g_autoptr(seekable_run) machine = seekable_new(test, built, playing);
    panel self = {.test = test, .machine = machine, .step_us = FIRST_STEP_US};
    viewport_fit(&self.view, 0, 0);
    return show(&self, asked, error);
}

static bool show_race(const scenario *test, const request *asked, GError **error)
{
    g_autoptr(token) word = token_read(asked->token, error);
    if (!word) {
        g_prefix_error(error, "pawl panel: ");
        return false;
    }
    const replay_order in_silence = {.listener = session_ignore};
    g_autoptr(finding) race = explorer_replay(test, word, &in_silence, error);
    return race && show(&(panel){.test = test, .race = race}, asked, error);
}

static bool show_test(const request *asked, GError **error)
{
    g_autoptr(GPtrArray) tests = collect_tests(&asked->common);
    const scenario *test = tests->pdata[0];
    if (test->error) {
        return fail(error, "%s", test->error->message);
    }
    if (tests->len > 1) {
        return fail(error, "pawl panel: a window shows one test, and here are %u", tests->len);
    }
    return (asked->token ? show_race : show_run)(test, asked, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname("pawl panel");

    g_autoptr(GError) error = NULL;
    g_auto(request) asked = {0};
    return read_request(&asked, argv, &error) && show_test(&asked, &error)
               ? EXIT_PASSED
               : command_refuse(error, false);
}
