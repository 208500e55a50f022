#include "reports.h"

#include "base/text.h"

static void write_bytes(FILE *file, const char *before, const char *bytes, size_t length,
                        bool keep_lines, const char *after)
{
    g_autofree char *printable = text_printable(bytes, length, keep_lines);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    fprintf(file, "%s%s%s", before, escaped, after);
}

static void write_attribute(FILE *file, const char *name, const char *value)
{
    fprintf(file, " %s=", name);
    write_bytes(file, "\"", value, strlen(value), false, "\"");
}

static void write_case(FILE *file, const char *target_name, const result *outcome)
{
    fputs("    <testcase", file);
    write_attribute(file, "name", outcome->test->name);
    write_attribute(file, "classname", outcome->target ?: target_name);
    write_attribute(file, "file", outcome->test->path);
    fputs(">\n", file);
    if (outcome->status == RESULT_SKIPPED) {
        fputs("      <skipped", file);
        write_attribute(file, "message", outcome->message);
        fputs("/>\n", file);
    } else if (outcome->status != RESULT_PASSED) {
        const char *element = outcome->status == RESULT_FAILED ? "failure" : "error";
        fprintf(file, "      <%s", element);
        write_attribute(file, "type", outcome->kind);
        write_attribute(file, "message", outcome->message);
        write_bytes(file, ">", outcome->report, strlen(outcome->report), true, "");
        fprintf(file, "</%s>\n", element);
    }
    if (outcome->serial->len) {
        write_bytes(file, "      <system-out>", outcome->serial->str, outcome->serial->len, true,
                    "</system-out>\n");
    }
    if (outcome->caveats) {
        fputs("      <system-err>", file);
        for (unsigned i = 0; i < outcome->caveats->len; i++) {
            const char *sentence = outcome->caveats->pdata[i];
            write_bytes(file, "", sentence, strlen(sentence), false, "\n");
        }
        fputs("</system-err>\n", file);
    }
    fputs("    </testcase>\n", file);
}

void report_junit(const summary *all, FILE *file)
{
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"pawl\" tests=\"%u\" failures=\"%u\" errors=\"%u\"",
            all->results->len, all->counts[RESULT_FAILED], all->counts[RESULT_ERROR]);
    fprintf(file, all->counts[RESULT_SKIPPED] ? " skipped=\"%u\">\n" : ">\n",
            all->counts[RESULT_SKIPPED]);
    for (unsigned i = 0; i < all->results->len; i++) {
        write_case(file, all->target, all->results->pdata[i]);
    }
    fputs("  </testsuite>\n</testsuites>\n", file);
}
