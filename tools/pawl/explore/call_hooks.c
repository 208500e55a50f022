/* pawl hook-calls: a step of the explorer's build, on gcc's assembly for x86-64.

   gcc gives no hook to a struct that a call takes from memory, or returns into it. This finds those
   loads and stores, in the straight code just before and after a call, and gives each a hook of
   sim/explore/call_hooks.c. That takes the address in %r11, which the compiler is told to leave. */
#include "../commands.h"

#include <stdlib.h>

typedef struct {
    const char *line;
    char *name;      /* Null for a label or a directive. */
    char **operands; /* The destination is last. */
} instruction;

static const struct {
    const char *name;
    unsigned size;
} moves[] = {
    {"movb", 1},   {"movzbl", 1}, {"movsbl", 1},  {"movw", 2},    {"movzwl", 2},  {"movswl", 2},
    {"movl", 4},   {"movd", 4},   {"movss", 4},   {"movq", 8},    {"movsd", 8},   {"movlps", 8},
    {"movhps", 8}, {"pushq", 8},  {"movups", 16}, {"movaps", 16}, {"movdqu", 16}, {"movdqa", 16},
};

static unsigned size_moved(const instruction *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        if (g_str_equal(code->name, moves[i].name)) {
            return moves[i].size;
        }
    }
    return 0;
}

static instruction parse(const char *line)
{
    if (line[0] != '\t' || !g_ascii_isalpha(line[1])) {
        return (instruction){.line = line};
    }
    const size_t length = strcspn(line + 1, "\t");
    const char *operands = line + 1 + length + (line[1 + length] != '\0');
    return (instruction){line, g_strndup(line + 1, length), g_strsplit(operands, ", ", 0)};
}

static void clear_instruction(void *entry)
{
    g_free(((instruction *)entry)->name);
    g_strfreev(((instruction *)entry)->operands);
}

/* The index of its operand in memory that others may share, or -1. */
static int shared_operand(const instruction *code)
{
    for (int i = 0; code->name && !g_str_has_prefix(code->name, "lea") && code->operands[i]; i++) {
        const char *operand = code->operands[i];
        if (!strchr("%$.*", operand[0]) && !strstr(operand, "(%rsp") && !strchr(operand, '@')) {
            return i;
        }
    }
    return -1;
}

static bool stores(const instruction *code)
{
    return shared_operand(code) > 0 && g_str_has_prefix(code->name, "mov");
}

static bool copies(const instruction *code)
{
    return !g_strcmp0(code->name, "rep movsq");
}

static const char *callee(const instruction *code)
{
    return code && !g_strcmp0(code->name, "call") ? code->operands[0] : NULL;
}

static bool is_users_call(const instruction *code)
{
    return callee(code) && !g_str_has_prefix(callee(code), "__tsan_") &&
           !g_str_has_prefix(callee(code), "__sanitizer_");
}

/* The labels that gcc numbers are the targets of jumps; the lettered ones are for the debugger. */
static bool ends_straight_code(const instruction *code)
{
    if (!code->name) {
        return code->line[0] == '#' ||
               (g_str_has_prefix(code->line, ".L") && g_ascii_isdigit(code->line[2]));
    }
    return callee(code) || code->name[0] == 'j' || g_str_equal(code->name, "ret");
}

/* How many bytes the code after this hook loads for it. What sets its arguments comes before it. */
static long announced_size(const instruction *hook, const instruction *first)
{
    const char *name = callee(hook);
    if (!name || !g_str_has_prefix(name, "__tsan_read")) {
        return 0;
    }
    long size = strtol(name + strlen("__tsan_read"), NULL, 10);
    for (const instruction *code = hook; code-- > first && !ends_straight_code(code);) {
        if (code->name && g_strv_length(code->operands) == 2) {
            if (g_str_equal(code->operands[1], "%rdi") && strstr(code->operands[0], "%rsp")) {
                return 0;
            }
            if (!size && g_str_equal(code->operands[1], "%esi")) {
                size = strtol(code->operands[0] + 1, NULL, 10);
            }
        }
    }
    return size ? size : G_MAXLONG;
}

static void append_hook(GString *output, const instruction *code)
{
    if (copies(code)) {
        g_string_append(output, "\tcall\tpawl_hook_copy\n");
    } else if (size_moved(code)) {
        g_string_append_printf(output, "\tleaq\t%s, %%r11\n\tcall\tpawl_hook_%s%u\n",
                               code->operands[shared_operand(code)],
                               stores(code) ? "store" : "load", size_moved(code));
    }
}

/* Nor has gcc a hook in an empty loop, which would then take a tick of the watchdog to notice. */
static bool is_empty_loop(const instruction *opener, const instruction *end)
{
    const instruction *code = opener ? opener + 1 : end;
    while (code < end && !code->name) {
        code++;
    }
    if (!opener || code < end || g_strcmp0(end->name, "jmp") != 0) {
        return false;
    }
    g_autofree char *label = g_strconcat(end->operands[0], ":", NULL);
    return g_str_equal(opener->line, label);
}

/* From `start` up to `end`, which ends the straight code. The one before `start` ended the last. */
static void append_straight_code(GString *output, const instruction *first,
                                 const instruction *start, const instruction *end)
{
    const instruction *opener = start > first ? start - 1 : NULL;
    const bool follows_call = is_users_call(opener);
    long announced = announced_size(opener, first);

    /* Unless a call's result is stored, a store has its own hook, and so has all before it. */
    const instruction *unannounced = start;
    for (const instruction *code = start; code < end && !follows_call; code++) {
        if (stores(code) || (copies(code) && announced)) {
            unannounced = code + 1;
            announced = 0;
        }
    }
    for (const instruction *code = start; code < end; code++) {
        if (code >= unannounced && (copies(code) || shared_operand(code) >= 0)) {
            if (announced > 0) {
                announced -= size_moved(code) ? size_moved(code) : announced;
            } else if (stores(code) ? follows_call
                                    : is_users_call(end) || (follows_call && copies(code))) {
                append_hook(output, code);
            }
        }
        g_string_append_printf(output, "%s\n", code->line);
    }
    if (is_empty_loop(opener, end)) {
        g_string_append(output, "\tcall\tpawl_hook_block\n");
    }
    g_string_append_printf(output, "%s\n", end->line);
}

static GString *with_hooks(char *assembly)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(instruction));
    g_array_set_clear_func(all, clear_instruction);
    for (const char *line; (line = strsep(&assembly, "\n"));) {
        const instruction code = parse(line);
        g_array_append_val(all, code);
    }
    GString *output = g_string_new(NULL);
    const instruction *const first = &g_array_index(all, instruction, 0);
    for (const instruction *start = first, *code = first; code < first + all->len; code++) {
        if (ends_straight_code(code) || code + 1 == first + all->len) {
            append_straight_code(output, first, start, code);
            start = code + 1;
        }
    }
    return output;
}

int command_hook_calls(char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *assembly = NULL;
    if (!(arguments[1] || fail(&error, "pawl hook-calls: name a file of assembly")) ||
        !g_file_get_contents(arguments[1], &assembly, NULL, &error)) {
        return command_refuse(error, false);
    }
    g_autoptr(GString) output = with_hooks(assembly);
    return g_file_set_contents_full(arguments[1], output->str, (gssize)output->len,
                                    G_FILE_SET_CONTENTS_NONE, 0666, &error)
               ? EXIT_PASSED
               : command_refuse(error, false);
}
