/* The attributes are those of the Addenda to the ABI for the Arm Architecture. */
#include "elf/cores.h"

#include <glib.h>

const core_model cores[CORE_COUNT] = {
    [CORE_M0_PLUS] = {"m0+", "armv6", 0x410CC601, 2,
                      CORE_BASELINE | CORE_MAINLINE | CORE_DSP | CORE_V8, false},
    [CORE_M23] = {"m23", "armv8-m.base", 0x411CD200, 2, CORE_MAINLINE | CORE_DSP, false},
    [CORE_M3] = {"m3", "armv7-m", 0x412FC231, 8, CORE_DSP | CORE_V8, true},
    [CORE_M4] = {"m4", "armv7e-m", 0x410FC241, 8, CORE_V8, true},
    [CORE_M33] = {"m33", "armv8-m.main", 0x411FD210, 8, 0, false},
};

enum { TAG_FILE = 1, TAG_RAW_NAME = 4, TAG_NAME, TAG_ARCH, TAG_PROFILE, TAG_COMPATIBILITY = 32 };
enum { V7 = 10, V6_M, V6S_M, V7E_M, V8_M_BASELINE = 16, V8_M_MAINLINE };

/* What is read past its end is zero. */
typedef struct {
    const uint8_t *next, *end;
} reader;

typedef struct {
    uint64_t architecture, profile;
} attributes;

const core_model *core_named(const char *name)
{
    for (const core_model *each = cores; each < cores + CORE_COUNT; each++) {
        if (!g_ascii_strcasecmp(each->name, name)) {
            return each;
        }
    }
    return NULL;
}

const core_model *core_of_producer(const char *producer)
{
    const char *const flag = " -march=";
    const char *found = producer ? g_strrstr(producer, flag) : NULL;
    for (const core_model *each = cores; found && each < cores + CORE_COUNT; each++) {
        if (g_str_has_prefix(found + strlen(flag), each->architecture)) {
            return each;
        }
    }
    return NULL;
}

static uint8_t take_byte(reader *from)
{
    return from->next < from->end ? *from->next++ : 0;
}

static uint64_t take_number(reader *from)
{
    uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 64; shift += 7) {
        byte = take_byte(from);
        number |= (uint64_t)(byte & 0x7F) << shift;
    }
    return number;
}

static bool take_string(reader *from, const char *wanted)
{
    const uint8_t *start = from->next;
    while (take_byte(from)) {
    }
    return (size_t)(from->next - start) == strlen(wanted) + 1 &&
           !memcmp(start, wanted, strlen(wanted));
}

/* A part's size counts from `start`, and so includes itself. */
static reader take_part(reader *from, const uint8_t *start)
{
    size_t size = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        size |= (size_t)take_byte(from) << shift;
    }
    const uint8_t *end = start + MIN(size, (size_t)(from->end - start));
    const reader part = {from->next, MAX(end, from->next)};
    from->next = part.end;
    return part;
}

static void read_tags(reader tags, attributes *found)
{
    while (tags.next < tags.end) {
        const uint64_t tag = take_number(&tags);
        const bool is_text =
            tag == TAG_RAW_NAME || tag == TAG_NAME || (tag > TAG_COMPATIBILITY && tag % 2);
        const uint64_t value = is_text ? 0 : take_number(&tags);
        if (is_text || tag == TAG_COMPATIBILITY) {
            take_string(&tags, "");
        }
        found->architecture = tag == TAG_ARCH ? value : found->architecture;
        found->profile = tag == TAG_PROFILE ? value : found->profile;
    }
}

static attributes read_attributes(reader all)
{
    attributes found = {V8_M_MAINLINE, 'M'};
    for (const bool is_known = take_byte(&all) == 'A'; is_known && all.next < all.end;) {
        reader vendors = take_part(&all, all.next);
        for (const bool is_arms = take_string(&vendors, "aeabi");
             is_arms && vendors.next < vendors.end;) {
            const uint8_t *start = vendors.next;
            const bool is_of_file = take_byte(&vendors) == TAG_FILE;
            const reader tags = take_part(&vendors, start);
            if (is_of_file) {
                read_tags(tags, &found);
            }
        }
    }
    return found;
}

const core_model *core_of_attributes(const uint8_t *bytes, size_t size)
{
    const attributes found = read_attributes((reader){bytes, bytes + size});
    switch (found.architecture) {
    case V6_M:
    case V6S_M:
        return &cores[CORE_M0_PLUS];
    case V7:
        return found.profile == 'M' ? &cores[CORE_M3] : NULL;
    case V7E_M:
        return &cores[CORE_M4];
    case V8_M_BASELINE:
        return &cores[CORE_M23];
    case V8_M_MAINLINE:
        return &cores[CORE_M33];
    default:
        return NULL;
    }
}
