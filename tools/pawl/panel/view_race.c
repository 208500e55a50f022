/* A finding of the explorer: its story a sentence at a time, beside the source. The failure itself
   is one more row, behind the last sentence. */
#include "base/text.h"
#include "widgets.h"

#include <math.h>

enum { STORY_ROW_HEIGHT = 26, INDENT_WIDTH = 9 };

typedef struct {
    char *words;
    char *file; /* Null if it names no place. */
    unsigned line;
    unsigned indent; /* It grows with each context that is preempted. */
} scene;

static void scene_clear(scene *shown)
{
    g_free(shown->words);
    g_free(shown->file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene, scene_clear)

/* A sentence ends in " at FILE:LINE" if it has a place. */
static scene scene_at(const finding *race, unsigned index)
{
    if (index == race->story->len) {
        return (scene){g_strdup(race->message), g_strdup(race->file), race->line, 0};
    }
    const char *sentence = race->story->pdata[index];
    g_auto(GStrv) parts = g_regex_split_simple(" at (.+):(\\d+)$", sentence, G_REGEX_RAW, 0);
    const unsigned indent = (unsigned)strspn(sentence, " ");
    const bool has_place = parts[0] && parts[1];
    return (scene){g_strdup((has_place ? parts[0] : sentence) + indent),
                   has_place ? g_strdup(parts[1]) : NULL,
                   has_place ? (unsigned)g_ascii_strtoull(parts[2], NULL, 10) : 0, indent};
}

static colour ink_of(const panel *self, unsigned index, const scene *shown)
{
    static const colour by_depth[] = {INK_BLUE, INK_AMBER, INK_VIOLET, INK_TEAL};
    return index == self->race->story->len ? INK_RED
                                           : by_depth[shown->indent / 2 % G_N_ELEMENTS(by_depth)];
}

/* What stands in backquotes is code. */
static void draw_words(panel *self, box *area, const char *words, colour ink, colour code_ink)
{
    g_autofree char *shown = text_one_line(words);
    g_auto(GStrv) pieces = g_strsplit(shown, "`", 0);
    for (size_t i = 0; pieces[i]; i++) {
        const pen style = {i % 2 ? FONT_CODE : FONT_BODY, i % 2 ? code_ink : ink, ALIGN_LEFT};
        cut_left(area, canvas_text(self->paint, *area, style, pieces[i]));
    }
}

static void draw_scene(panel *self, box row, unsigned index)
{
    g_auto(scene) shown = scene_at(self->race, index);
    const colour ink = ink_of(self, index, &shown);
    const uint8_t opacity = index <= self->sentence ? 0xFF : 0x78;
    widget_hotspot(self, (hotspot){row, .press = act_choose_sentence, .argument = (int)index});
    if (index == self->sentence) {
        widget_highlight(self, row, ink);
    }
    cut_left(&row, (float)shown.indent * INDENT_WIDTH);
    canvas_shape(self->paint, SHAPE_DISC, box_centre(cut_left(&row, GAP)), 8, faded(ink, opacity));
    cut_left(&row, GAP);
    draw_words(self, &row, shown.words, faded(INK_TEXT, opacity), faded(ink, opacity));
    if (shown.file) {
        canvas_printf(self->paint, row, (pen){FONT_BODY, faded(INK_QUIET, opacity), ALIGN_LEFT},
                      " at line %u", shown.line);
    }
}

static void draw_story(panel *self, box area)
{
    const unsigned count = self->race->story->len + 1;
    g_autofree char *place = g_strdup_printf("%u of %u", self->sentence + 1, count);
    const rows list = widget_list(self, LIST_STORY, widget_card(self, area, "INTERLEAVING", place),
                                  STORY_ROW_HEIGHT, count, (int)self->sentence);
    for (unsigned i = list.first; i < list.end; i++) {
        draw_scene(self, rows_box(list, i), i);
    }
}

static void draw_source(panel *self, box area)
{
    g_auto(scene) shown = scene_at(self->race, self->sentence);
    if (!shown.file) {
        widget_placeholder(self, widget_card(self, area, "SOURCE", NULL), "This has no line");
        return;
    }
    const char *file = widget_file_name(shown.file);
    g_autofree char *name = text_one_line(file);
    g_autofree char *place = g_strdup_printf("%s:%u", name, shown.line);
    widget_source(self, widget_card(self, area, "SOURCE", place), shown.file, shown.line,
                  ink_of(self, self->sentence, &shown));
}

void view_race(panel *self, box area)
{
    box left = cut_left(&area, roundf(area.w * 0.46F));
    cut_left(&area, GAP);
    draw_story(self, cut_top(&left, roundf(left.h * 0.6F)));
    cut_top(&left, GAP);
    widget_lines(self, LIST_REPORT, widget_card(self, left, "REPORT", NULL),
                 self->race->report ? self->race->report : self->race->message, false);
    draw_source(self, area);
}
