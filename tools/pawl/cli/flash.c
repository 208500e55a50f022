/* pawl flash */
#include "base/output.h"
#include "base/program.h"
#include "build/build_cache.h"
#include "commands.h"
#include "host/flash_image.h"
#include "options.h"
#include "report/reports.h"
#include "scenario/collect.h"
#include "target/board_lock.h"

static const scenario *the_one_test(const GPtrArray *tests, GError **error)
{
    for (unsigned i = 0; i < tests->len; i++) {
        const scenario *test = tests->pdata[i];
        if (test->error) {
            g_propagate_error(error, g_error_copy(test->error));
            return NULL;
        }
    }
    if (tests->len != 1) {
        set_error(error, "a board holds one firmware, but these are %u tests", tests->len);
        return NULL;
    }
    return tests->pdata[0];
}

static target *load_kind_of_image(const scenario *test, bool is_release, GError **error)
{
    if (!is_release) {
        return target_load(test->script->len ? "pico2.harness" : "pico2.alone", error);
    }
    if (test->script->len) {
        set_error(error, "pawl flash: --release takes C files; a scenario needs the harness, which "
                         "is a checked build");
        return NULL;
    }
    if (test->firmware.is_image) {
        set_error(
            error,
            "pawl flash: --release takes C files; an image is already built, so flash it without");
        return NULL;
    }
    return target_load("pico2.release", error);
}

/* Puts the cause in front of the linker's words for it. */
static void explain_link_error(GError **error)
{
    if (strstr((*error)->message, "undefined reference to `pawl_test_")) {
        g_prefix_error(error, "<pawl/test.h> needs the harness: use `pawl run --target pico2`; ");
    } else if (strstr((*error)->message, "generated with LTO version")) {
        g_prefix_error(error, "--release needs the version of gcc that built Pawl: unset ARM_CC, "
                              "or build Pawl again with this arm-none-eabi-gcc on the PATH; ");
    }
}

static char *build_image(const scenario *test, bool is_release, GError **error)
{
    g_autoptr(target) chip = load_kind_of_image(test, is_release, error);
    if (!chip) {
        return NULL;
    }
    g_auto(build_cache) cache = build_cache_new(chip);
    const image *built = build_cache_image(&cache, &test->firmware, error);
    if (!built) {
        explain_link_error(error);
    }
    return built ? g_strdup(built->path) : NULL;
}

static bool write_uf2(const char *image_path, const char *path, GError **error)
{
    if (collect_is_source(path)) {
        return fail(error, "--output would overwrite %s; name a .uf2 file", path);
    }
    g_autoptr(GByteArray) flash = flash_image_read(image_path, error);
    g_autoptr(GByteArray) uf2 = flash ? flash_image_to_uf2(flash) : NULL;
    return uf2 && output_write(path, uf2->data, uf2->len, error);
}

/* The board's program tells of its own errors. */
static bool copy_to_board(const char *image_path, GError **error)
{
    g_autoptr(target) board = target_load("pico2", error);
    const int lock = board ? board_lock(board, error) : -1;
    bool is_copied = false;
    if (lock >= 0) {
        program_run(NULL, WORDS(board->emulator[0], "--flash", image_path), lock, NULL, &is_copied,
                    error);
        close(lock);
    }
    return is_copied || (!*error && fail(error, "pawl flash: the board has not been flashed"));
}

static bool flash(const options *common, const char *output, GError **error)
{
    if (common->has_target && !g_str_has_prefix(common->target, "pico2")) {
        return fail(error, "pawl flash: it builds for the Pico 2, and not for %s", common->target);
    }
    g_autoptr(GPtrArray) tests = collect_tests(common);
    const scenario *test = the_one_test(tests, error);
    g_autofree char *image_path = test ? build_image(test, common->is_release, error) : NULL;
    return image_path &&
           (output ? write_uf2(image_path, output, error) : copy_to_board(image_path, error));
}

int command_flash(char **arguments)
{
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Only write the image, as a UF2",
         "FILE"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_auto(options) common = {0};
    if (options_parse(
            &common, arguments,
            "Builds a TEST for the Pico 2 and copies it to the board. C files make the\n"
            "firmware alone, which prints to UART0 and USB. A scenario makes it with the\n"
            "harness, which waits for `pawl run`. Both are checked builds, unless --release.",
            entries, WORDS("release", "define", "include-dir", "cflags", "json"), &error) &&
        flash(&common, output, &error)) {
        if (common.json) {
            report_json_write(json_pack("{s:s}", "result", "passed"), stdout);
        }
        return command_end(EXIT_PASSED);
    }
    return command_refuse(error, common.json);
}
