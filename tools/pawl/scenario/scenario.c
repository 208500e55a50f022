#include "scenario.h"

#include "base/cflags.h"
#include "base/quantity.h"
#include "base/text.h"
#include "chip_keys.h"
#include "elf/layout.h"
#include "limit.h"
#include "part_keys.h"
#include "sources.h"
#include "steps.h"

#include <pawl/gpio.h>

#include <elf.h>
#include <errno.h>
#include <inttypes.h>

static const value_type words_type = {"words",
                                      .any_of = ANY_OF(&word_type, TYPE(.items = &word_type))};

const value_type pin_number_type = {
    "pin-number",
    .any_of =
        ANY_OF(TYPE(.most = PAWL_PIN_COUNT - 1),
               TYPE(.schema = "{'type': 'string', 'pattern': '^(GPIO|GP|gpio|gp)?[012]?[0-9]$'}")),
};

static const value_type baud_rate_type = {.least = 50, .most = 100000000};
static const value_type no_rate_type = {.words = WORDS("unlimited")};
static const value_type baud_type = {.any_of = ANY_OF(&baud_rate_type, &no_rate_type)};

static const value_type targets_type = {.schema = "{'$ref': '#/definitions/targets'}"};

static const value_key scenario_keys[] = {
    {"name", &word_type, .summary = "The test's name in every report."},
    {"extends", &word_type, .summary = "A NAME.header.yaml, whose keys this file adds to."},
    {"firmware", &words_type,
     .summary = "C files, which may be globs, or one ELF image, relative to this file."},
    {"defines", &words_type, .summary = "NAME or NAME=VALUE, for the compiler."},
    {"include-dirs", &words_type, .summary = "Folders of headers, relative to this file."},
    {"cflags", &words_type, .summary = "More flags for the compiler and the linker."},
    {"irqs", &irqs_type, .summary = "Lines that fire, once the firmware has enabled them."},
    {"memory", &memory_type, .summary = "More RAM, such as {start: 0x10000000, size: 64K}."},
    {"fail-at", &words_type, .summary = "Functions that mean failure."},
    {"models", &words_type, .summary = "C files that model the registers of an image."},
    {"core", &core_type, .summary = "An image's core; by default the one that it is built for."},
    {"priority-bits", &priority_bits_type, .summary = "How many the chip has."},
    {"clock-hz", &clock_hz_type, .summary = "What SysTick counts; SystemCoreClock by default."},
    {"parts", &parts_type, .summary = "What is wired to the chip."},
    {"start-time", &duration_type, .summary = "What the firmware's clock reads on entry to main."},
    {"baud", &baud_type,
     .summary = "The rate of serial output, 115200 by default. With `unlimited` it takes no time."},
    {"limits", &limits_type,
     .summary = "Bounds that QEMU checks: instructions, and bytes of stack."},
    {"explore", &settings_type, .summary = "Makes the test a search for races."},
    {"targets", &targets_type, .summary = "The targets that it is for; by default the first."},
    {"power-cuts", &power_cuts_type, .summary = "How often the power may fail, at any moment."},
    {"steps", .type = &steps_type},
    {"version", .summary = "Ignored."},
    {"author", .summary = "Ignored."},
    {"description", .summary = "Ignored."},
    {0},
};

/* Without steps it must be searched, as a header too may ask. */
const value_type scenario_type = {
    .keys = scenario_keys,
    .schema = "{'anyOf': [{'required': ['firmware']}, {'required': ['extends']}], "
              "'if': {'required': ['steps']}, 'else': {"
              "'anyOf': [{'required': ['explore']}, {'required': ['extends']}], "
              "'properties': {'explore': {'not': {'const': false}}}}}",
};

scenario *scenario_new(const char *path)
{
    scenario *test = g_new0(scenario, 1);
    test->path = g_strdup(path);
    test->name = g_strdup(path);
    test->firmware.files = g_ptr_array_new_with_free_func(g_free);
    test->firmware.flags = g_ptr_array_new_with_free_func(g_free);
    test->firmware.part_files = g_ptr_array_new_with_free_func(g_free);
    test->firmware.declarations = g_ptr_array_new_with_free_func(g_free);
    test->parts = g_array_new(false, false, sizeof(part));
    g_array_set_clear_func(test->parts, part_clear);
    test->baud = SCENARIO_DEFAULT_BAUD;
    test->limits = g_array_new(false, false, sizeof(limit_entry));
    test->script = g_array_new(false, false, sizeof(script_entry));
    test->texts = g_string_chunk_new(256);
    return test;
}

void scenario_free(scenario *test)
{
    g_free(test->path);
    g_free(test->name);
    g_ptr_array_unref(test->firmware.files);
    g_ptr_array_unref(test->firmware.flags);
    g_ptr_array_unref(test->firmware.part_files);
    g_ptr_array_unref(test->firmware.declarations);
    g_array_unref(test->parts);
    g_array_unref(test->limits);
    g_array_unref(test->script);
    g_strfreev(test->targets);
    g_strfreev(test->explore.targets);
    g_string_chunk_free(test->texts);
    g_clear_error(&test->error);
    g_free(test);
}

void scenario_blame(const scenario *test, GError **error)
{
    if (error && g_error_matches(*error, PAWL_ERROR, SCENARIO_ERROR_PLACED)) {
        return;
    }
    if (test->firmware_line) {
        g_prefix_error(error, "%s:%u: ", test->path, test->firmware_line);
    } else {
        g_prefix_error(error, "%s: ", test->path);
    }
}

static const char *vet_image(firmware *code, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(layout) found = layout_read(path, &error);
    code->is_foreign = found && found->is_foreign;
    code->is_stripped = code->is_foreign && !found->has_symbols;
    return found ? NULL : g_intern_string(error->message);
}

/* Takes the path. Returns NULL, or else what is wrong with the file. */
static const char *add_file(firmware *code, char *path)
{
    g_ptr_array_add(code->files, path);
    g_autoptr(FILE) file = fopen(path, "rbe");
    if (!file) {
        return g_strerror(errno);
    }
    char magic[SELFMAG] = "";
    const bool is_image = fread(magic, SELFMAG, 1, file) == 1 && !memcmp(magic, ELFMAG, SELFMAG);
    if (!is_image && !firmware_language(path)) {
        return "it is neither a .c, .cpp or .S file nor an ELF image";
    }
    code->is_image |= is_image;
    if (code->is_image && code->files->len > 1) {
        return "an image cannot be joined with other files; name its models with --model, or in a "
               "scenario's `models`";
    }
    return is_image ? vet_image(code, path) : NULL;
}

scenario *scenario_of_firmware(const GPtrArray *paths)
{
    scenario *test = scenario_new(paths->pdata[0]);
    for (unsigned i = 0; i < paths->len && !test->error; i++) {
        const char *path = paths->pdata[i];
        const char *problem = add_file(&test->firmware, g_canonicalize_filename(path, NULL));
        if (problem) {
            set_error(&test->error, "%s: not a test: %s", path, problem);
        }
    }
    return test;
}

void scenario_use_image(scenario *test, const char *path)
{
    if (test->error) {
        return;
    }
    g_ptr_array_set_size(test->firmware.files, 0);
    test->firmware.is_image = false;
    const char *problem = add_file(&test->firmware, g_canonicalize_filename(path, NULL));
    if (problem || !test->firmware.is_image) {
        set_error(&test->error, "--image: cannot use `%s`: %s", path,
                  problem ?: "it is no ELF image");
    }
}

/* Through links, so that `..` means what it does to the shell. */
char *scenario_resolve(const document *doc, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(doc->path);
    g_autofree char *real_folder = realpath(folder, NULL);
    return g_canonicalize_filename(path, real_folder);
}

static void add_new_file(scenario *test, document *doc, node *at, const char *path,
                         const char *name)
{
    const char *problem =
        g_ptr_array_find_with_equal_func(test->firmware.files, path, g_str_equal, NULL)
            ? NULL
            : add_file(&test->firmware, g_strdup(path));
    if (problem) {
        document_fail(doc, at, "cannot use the firmware `%s`: %s", name, problem);
    }
}

static void read_firmware_file(scenario *test, document *doc, node *file)
{
    const char *written = document_text(doc, file, NULL);
    g_autofree char *path = scenario_resolve(doc, written);
    if (!strpbrk(written, "*?[") || g_file_test(path, G_FILE_TEST_EXISTS)) {
        add_new_file(test, doc, file, path, written);
        return;
    }
    g_autofree char *folder = scenario_resolve(doc, ".");
    g_autoptr(GPtrArray) found = sources_matching(folder, written);
    if (!found->len) {
        document_fail(doc, file, "cannot use the firmware `%s`: no file matches it", written);
    }
    for (unsigned i = 0; i < found->len; i++) {
        g_autofree char *name = text_path(found->pdata[i]);
        add_new_file(test, doc, file, found->pdata[i], name);
    }
}

static void read_define(scenario *test, document *doc, node *define)
{
    g_ptr_array_add(test->firmware.flags,
                    g_strconcat("-D", document_text(doc, define, NULL), NULL));
}

static void read_include_dir(scenario *test, document *doc, node *folder)
{
    const char *written = document_text(doc, folder, NULL);
    g_autofree char *path = scenario_resolve(doc, written);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        document_fail(doc, folder, "there is no folder `%s`", written);
    }
    g_ptr_array_add(test->firmware.flags, g_strconcat("-I", path, NULL));
}

static void read_cflags(scenario *test, document *doc, node *flags)
{
    g_autofree char *folder = scenario_resolve(doc, ".");
    g_autoptr(GError) error = NULL;
    if (!cflags_add(test->firmware.flags, document_text(doc, flags, NULL), folder, &error)) {
        document_fail(doc, flags, "cflags: %s", error->message);
    }
}

unsigned scenario_read_pin_number(document *doc, node *pin)
{
    const char *text = document_text(doc, pin, NULL);
    const size_t prefix = !g_ascii_strncasecmp(text, "gpio", 4) ? 4
                          : !g_ascii_strncasecmp(text, "gp", 2) ? 2
                                                                : 0;
    uint64_t number = 0;
    if (pin && !quantity_whole(text + prefix, 0, PAWL_PIN_COUNT - 1, &number)) {
        document_fail(doc, pin, "there is no pin `%.60s`; pins run from 0 to %d", text,
                      PAWL_PIN_COUNT - 1);
    }
    return (unsigned)number;
}

static void read_baud(scenario *test, document *doc, node *baud)
{
    if (!baud) {
        return;
    }
    const char *text = document_text(doc, baud, NULL);
    uint64_t rate = 0;
    if (document_match(baud, no_rate_type.words) < 0 &&
        !quantity_whole(text, baud_rate_type.least, baud_rate_type.most, &rate)) {
        document_fail(doc, baud,
                      "`baud` is `unlimited` or a whole number from %" PRIu64 " to %" PRIu64
                      ", not `%.60s`",
                      baud_rate_type.least, baud_rate_type.most, text);
    }
    test->baud = (uint32_t)rate;
}

/* ---- A scenario, and the headers behind it ---- */

enum { FILES_MAX = 8 };

typedef struct {
    char *path;
    document doc;
    fields given;
} layer;

bool scenario_is_header(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ".header.yaml") || g_str_has_suffix(lower, ".header.yml");
}

static void open_layer(layer *opened, char *path)
{
    opened->path = path;
    node *root = document_open(&opened->doc, path);
    opened->given = fields_read(&opened->doc, root, scenario_keys);
}

/* Returns its path, as near to the user's own words as can be; or null. */
static char *find_header(layer *last, bool has_room)
{
    document *doc = &last->doc;
    node *name = fields_get(&last->given, "extends");
    if (!name) {
        return NULL;
    }
    const char *written = document_text(doc, name, NULL);
    g_autofree char *path = scenario_resolve(doc, written);
    if (!scenario_is_header(path)) {
        document_fail(doc, name, "a header's name ends in `.header.yaml`, so that it is no test");
    } else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        document_fail(doc, name, "there is no header `%s`", written);
    } else if (!has_room) {
        document_fail(doc, name, "headers extend each other in a circle, or more than %d deep",
                      FILES_MAX - 1);
    }
    return doc->error ? NULL : text_path(path);
}

static size_t open_layers(layer layers[FILES_MAX], const char *path)
{
    size_t count = 0;
    char *next = g_strdup(path);
    do {
        open_layer(&layers[count++], next);
        for (const char *const *key = WORDS("name", "steps"); count > 1 && *key; key++) {
            node *value = fields_get(&layers[count - 1].given, *key);
            if (value) {
                document_fail(&layers[count - 1].doc, value, "a header has no `%s`", *key);
            }
        }
        next = find_header(&layers[count - 1], count < FILES_MAX);
    } while (next);
    return count;
}

static void read_each(scenario *test, layer *from, const char *key,
                      void (*read_one)(scenario *, document *, node *))
{
    node *values = fields_get(&from->given, key);
    for (size_t i = 0; i < document_one_or_more(&from->doc, values, "values"); i++) {
        read_one(test, &from->doc, node_item(values, i));
    }
}

/* The lists and the parts of all files add up. */
static void read_additions(scenario *test, layer *from)
{
    document *doc = &from->doc;
    read_each(test, from, "firmware", read_firmware_file);
    read_each(test, from, "defines", read_define);
    read_each(test, from, "include-dirs", read_include_dir);
    read_each(test, from, "cflags", read_cflags);
    g_autofree char *folder = scenario_resolve(doc, ".");
    chip_keys_read(test->firmware.declarations, &from->given, folder);
    parts_read(test, doc, fields_get(&from->given, "parts"));
}

/* Of any other key, the first file's counts. Sets the document that has it. */
static node *nearest(layer *layers, size_t count, const char *key, document **doc)
{
    size_t i = 0;
    while (i + 1 < count && !fields_get(&layers[i].given, key)) {
        i++;
    }
    *doc = &layers[i].doc;
    return fields_get(&layers[i].given, key);
}

static void read_settings(scenario *test, layer *layers, size_t count)
{
    document *doc;
    node *value = nearest(layers, count, "start-time", &doc);
    test->start_us = document_duration(doc, value);
    value = nearest(layers, count, "baud", &doc);
    read_baud(test, doc, value);
    value = nearest(layers, count, "limits", &doc);
    limits_read(test, doc, value);
    value = nearest(layers, count, "targets", &doc);
    test->targets = settings_read_targets(doc, value, TARGETS_ALL);
    value = nearest(layers, count, "power-cuts", &doc);
    test->power_cuts = value ? (uint32_t)value_number(doc, value, &power_cuts_type) : 0;
    test->power_cuts_line = value && doc == &layers->doc ? node_line(value) : 0;
    value = nearest(layers, count, "explore", &doc);
    test->asks_to_explore = settings_read(&test->explore, doc, value);
}

static scenario *read_scenario(const char *path, bool is_open)
{
    scenario *test = scenario_new(path);
    test->is_open = is_open;
    layer layers[FILES_MAX];
    const size_t count = open_layers(layers, path);
    document *doc = &layers->doc;
    const fields *given = &layers->given;

    node *name = fields_get(given, "name");
    if (name && *document_text(doc, name, NULL)) {
        g_free(test->name);
        test->name = g_strdup(document_text(doc, name, NULL));
    }
    document *home;
    if (!nearest(layers, count, "firmware", &home)) {
        document_required(doc, given->value, "firmware");
    }
    test->firmware_line = node_line(fields_get(given, "firmware") ?: fields_get(given, "extends"));
    for (size_t i = count; i--;) {
        read_additions(test, &layers[i]);
    }
    parts_finish(test);
    read_settings(test, layers, count);
    if (!(test->asks_to_explore || is_open) || fields_get(given, "steps")) {
        steps_read(test, doc, document_required(doc, given->value, "steps"));
    }

    /* A fault in a header may be the cause of another in the scenario. */
    for (size_t i = count; i--;) {
        test->error = test->error ?: g_steal_pointer(&layers[i].doc.error);
        document_close(&layers[i].doc);
        g_free(layers[i].path);
    }
    return test;
}

scenario *scenario_read(const char *path)
{
    return read_scenario(path, false);
}

scenario *scenario_read_open(const char *path)
{
    return read_scenario(path, true);
}
