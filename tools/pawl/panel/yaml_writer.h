/* Writes one YAML document through libyaml, so that any text stays text. */
#pragma once

#include "base/text.h"

#include <yaml.h>

typedef struct {
    yaml_emitter_t emitter;
    bool is_sound;
} yaml_writer;

/* The document is a mapping. */
void yaml_begin(yaml_writer *out, FILE *file);

/* Returns whether all was written. */
bool yaml_end(yaml_writer *out);

void yaml_begin_mapping(yaml_writer *out, bool on_one_line);
void yaml_end_mapping(yaml_writer *out);
void yaml_begin_list(yaml_writer *out, bool on_one_line);
void yaml_end_list(yaml_writer *out);

/* A key, or a value that is not the user's. */
void yaml_word(yaml_writer *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* In double quotes; or if it is not UTF-8, as a list of byte values. */
void yaml_text(yaml_writer *out, const char *bytes, size_t length);
void yaml_string(yaml_writer *out, const char *text);

/* A key with its value. */
void yaml_pair(yaml_writer *out, const char *key, const char *value);
void yaml_duration(yaml_writer *out, const char *key, uint64_t us);
