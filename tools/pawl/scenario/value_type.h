/* What a scenario may hold, as data. The readers take their keys and ranges from it, and schema.c
   turns it into a JSON Schema. */
#pragma once

#include "document.h"

typedef struct value_type value_type;

typedef struct {
    const char *name;
    const value_type *type; /* Null if anything will do. */
    bool is_required;
    bool stands_alone;   /* Its value may be written in place of the whole mapping. */
    const char *alias;   /* A second name. A mapping may have both, if they agree. */
    const char *unless;  /* A key beside which this one is not required. */
    const char *summary; /* For an editor to show. */
} value_key;

struct value_type {
    const char *name;                /* The schema defines a named type once, and refers to it. */
    const value_key *keys;           /* A mapping with these keys. */
    const value_type *values;        /* A mapping with keys of the user's choice. */
    const value_type *items;         /* A list of one or more. */
    const value_type *const *any_of; /* One of several types. */
    const char *const *words;        /* One of these words. */
    uint64_t least, most;            /* A whole number, if `most` is not 0. */
    const char *schema;              /* Whatever else holds: JSON Schema, with ' for ". */
};

#define KEYS(...) ((const value_key[]){__VA_ARGS__, {0}})
#define TYPE(...) (&(const value_type){__VA_ARGS__})
#define ANY_OF(...) ((const value_type *const[]){__VA_ARGS__, NULL})

extern const value_type word_type, duration_type, rate_type, voltage_type, percentage_type;

/* A mapping whose keys have been checked. */
typedef struct {
    document *doc;
    node *value;
    const value_key *keys;
} fields;

fields fields_read(document *doc, node *value, const value_key *keys);

/* The key's value, or null. It is an error if the key is required and missing. */
node *fields_get(const fields *from, const char *name);

uint64_t value_number(document *doc, node *scalar, const value_type *type);
