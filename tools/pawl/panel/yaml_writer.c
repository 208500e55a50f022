#include "yaml_writer.h"

#include <inttypes.h>

static void emit(yaml_writer *out, yaml_event_t *event, bool is_made)
{
    if (is_made && !out->is_sound) {
        yaml_event_delete(event);
    }
    out->is_sound = out->is_sound && is_made && yaml_emitter_emit(&out->emitter, event);
}

void yaml_begin(yaml_writer *out, FILE *file)
{
    yaml_event_t event;
    out->is_sound = yaml_emitter_initialize(&out->emitter);
    yaml_emitter_set_output_file(&out->emitter, file);
    yaml_emitter_set_unicode(&out->emitter, true);
    yaml_emitter_set_width(&out->emitter, -1);
    emit(out, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(out, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    yaml_begin_mapping(out, false);
}

bool yaml_end(yaml_writer *out)
{
    yaml_event_t event;
    yaml_end_mapping(out);
    emit(out, &event, yaml_document_end_event_initialize(&event, true));
    emit(out, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&out->emitter);
    return out->is_sound;
}

void yaml_begin_mapping(yaml_writer *out, bool on_one_line)
{
    yaml_event_t event;
    const yaml_mapping_style_t style =
        on_one_line ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE;
    emit(out, &event, yaml_mapping_start_event_initialize(&event, NULL, NULL, true, style));
}

void yaml_end_mapping(yaml_writer *out)
{
    yaml_event_t event;
    emit(out, &event, yaml_mapping_end_event_initialize(&event));
}

void yaml_begin_list(yaml_writer *out, bool on_one_line)
{
    yaml_event_t event;
    const yaml_sequence_style_t style =
        on_one_line ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
    emit(out, &event, yaml_sequence_start_event_initialize(&event, NULL, NULL, true, style));
}

void yaml_end_list(yaml_writer *out)
{
    yaml_event_t event;
    emit(out, &event, yaml_sequence_end_event_initialize(&event));
}

static void emit_scalar(yaml_writer *out, const char *bytes, size_t length,
                        yaml_scalar_style_t style)
{
    yaml_event_t event;
    emit(out, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)bytes, (int)length,
                                      true, true, style));
}

void yaml_word(yaml_writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    emit_scalar(out, word, strlen(word), YAML_PLAIN_SCALAR_STYLE);
}

void yaml_text(yaml_writer *out, const char *bytes, size_t length)
{
    if (g_utf8_validate_len(bytes, length, NULL)) {
        emit_scalar(out, bytes, length, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
        return;
    }
    yaml_begin_list(out, true);
    for (size_t i = 0; i < length; i++) {
        yaml_word(out, "%u", (uint8_t)bytes[i]);
    }
    yaml_end_list(out);
}

void yaml_string(yaml_writer *out, const char *text)
{
    yaml_text(out, text, strlen(text));
}

void yaml_pair(yaml_writer *out, const char *key, const char *value)
{
    yaml_word(out, "%s", key);
    yaml_word(out, "%s", value);
}

void yaml_duration(yaml_writer *out, const char *key, uint64_t us)
{
    const bool is_whole = us % G_TIME_SPAN_MILLISECOND == 0;
    yaml_word(out, "%s", key);
    yaml_word(out, "%" PRIu64 "%s", is_whole ? us / G_TIME_SPAN_MILLISECOND : us,
              is_whole ? "ms" : "us");
}
