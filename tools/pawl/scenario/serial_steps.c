/* The steps that send serial input and judge output. */
#include "base/text.h"
#include "pin_values.h"

#include <pawl/harness/pattern.h>

static const value_type byte_type = {.most = UINT8_MAX};
static const value_type text_type = {"text",
                                     .any_of = ANY_OF(&word_type, TYPE(.items = &byte_type))};
static const value_key text_keys[] = {
    {"text", &text_type, .is_required = true, .stands_alone = true},
    {"part-id", .type = &word_type},
    TIMEOUT_KEY,
    {0},
};
static const value_key wait_keys[] = {
    {"text", &text_type, .is_required = true, .stands_alone = true, .unless = "pattern"},
    {"pattern", &word_type,
     .summary = "A whole line, with `*`, `?` and numbers in `{LEAST..MOST}`."},
    {"part-id", .type = &word_type},
    TIMEOUT_KEY,
    {0},
};

/* To YAML `error #3` is `error` and a comment, and so would match any error. */
static void refuse_cut_text(step_reader *reader, node *text)
{
    if (!text || reader->doc->error || !text->is_plain) {
        return;
    }
    long next = (long)text->end;
    while (next < reader->file_length &&
           (reader->file[next] == ' ' || reader->file[next] == '\t')) {
        next++;
    }
    if (next + 1 < reader->file_length && reader->file[next] == '#' &&
        !g_unichar_isspace(reader->file[next + 1])) {
        document_fail(reader->doc, text,
                      "YAML drops this text from its ` #` on; put the text in double quotes");
    }
}

/* Text, or as in Wokwi a list of byte values. */
static GString *read_bytes(step_reader *reader, node *value)
{
    document *doc = reader->doc;
    GString *bytes = g_string_new(NULL);
    if (node_is_list(value)) {
        for (size_t i = 0; i < document_items(doc, value, "bytes"); i++) {
            const uint64_t byte = value_number(doc, node_item(value, i), &byte_type);
            g_string_append_c(bytes, (char)byte);
        }
        return bytes;
    }
    size_t length;
    const char *text = document_text(doc, value, &length);
    refuse_cut_text(reader, value);
    return g_string_append_len(bytes, text, (gssize)length);
}

static uint64_t read_serial_part(step_reader *reader, const fields *given)
{
    node *name = fields_get(given, "part-id");
    const part *peer = read_part(reader, name);
    if (peer && peer->kind->bus != PAWL_ON_SERIAL) {
        document_fail(reader->doc, name, "`%s` is on no serial line", peer->name);
    }
    return peer ? peer->number : PAWL_CONSOLE_PART;
}

static void parse_write_serial(step_reader *reader, const fields *given)
{
    g_autoptr(GString) bytes = read_bytes(reader, fields_get(given, "text"));
    const pawl_step step = {.duration_us = step_timeout(given),
                            .part = read_serial_part(reader, given)};
    for (size_t sent = 0; sent < bytes->len; sent += PAWL_TEXT_MAX) {
        step_emit_text(reader, PAWL_STEP_WRITE_SERIAL, step,
                       (pawl_text){bytes->str + sent, MIN(bytes->len - sent, PAWL_TEXT_MAX)});
    }
}

static void describe_write(step_mismatch *it)
{
    it->expected_text = g_strdup_printf("room for more serial input within %s", it->duration);
    it->seen_text = g_strdup(it->part ? "over 3 KiB of earlier input have yet to cross the wire"
                                      : "the firmware has left over 3 KiB of earlier input unread");
}

static void parse_wait_serial(step_reader *reader, const fields *given)
{
    node *text = fields_get(given, "text");
    node *pattern = fields_get(given, "pattern");
    if (text && pattern) {
        document_fail(reader->doc, pattern, "give either `text` or `pattern`");
    }
    document_text(reader->doc, pattern, NULL);
    g_autoptr(GString) bytes = read_bytes(reader, pattern ?: text);
    const char *problem = pattern ? pawl_pattern_check((pawl_text){bytes->str, bytes->len}) : NULL;
    if (problem) {
        document_fail(reader->doc, pattern, "this pattern %s", problem);
    }
    const pawl_step step = {.level = pattern != NULL, .part = read_serial_part(reader, given)};
    step_emit_wait(reader, PAWL_STEP_WAIT_SERIAL, step, given, bytes);
}

static void describe_output(step_mismatch *it)
{
    g_autofree char *pattern = text_quoted(it->text.bytes, it->text.length);
    it->expected_text = g_strdup_printf(
        "%s %s%s%s within %s", it->step->level ? "a line like" : "serial output", pattern,
        it->part ? " to " : "", it->part ? it->part->name : "", it->duration);
    it->seen_text =
        g_strconcat(it->seen_output ?: "no output", it->seen ? " since the last match" : "", NULL);
}

const step_descriptor serial_steps[] = {
    {
        .name = "write-serial",
        .summary = "Sends serial input.",
        .takes.keys = text_keys,
        .parse = parse_write_serial,
        .mismatch = {PAWL_STEP_WRITE_SERIAL, describe_write},
    },
    {
        .name = "wait-serial",
        .summary = "The text is in the output since the last match, or comes in time.",
        .takes.keys = wait_keys,
        .takes.schema = "{'dependencies': {'pattern': {'not': {'required': ['text']}}}}",
        .parse = parse_wait_serial,
        .mismatch = {PAWL_STEP_WAIT_SERIAL, describe_output},
    },
    {0},
};
