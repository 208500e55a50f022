#include "fonts.h"

#include <fontconfig/fontconfig.h>

#define SANS "Inter,Noto Sans,DejaVu Sans,sans-serif"
#define MONO "DejaVu Sans Mono,Noto Sans Mono,monospace"

static const struct {
    const char *pattern;
    float size;
} styles[FONTS] = {
    [FONT_BODY] = {SANS, 13},  [FONT_BOLD] = {SANS ":semibold", 13},
    [FONT_SMALL] = {SANS, 11}, [FONT_CAPTION] = {SANS ":semibold", 11},
    [FONT_CODE] = {MONO, 12},  [FONT_CLOCK] = {MONO, 20},
};

static TTF_Font *open_match(FcConfig *system, font face)
{
    FcPattern *wanted = FcNameParse((const FcChar8 *)styles[face].pattern);
    FcConfigSubstitute(system, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcResult outcome;
    FcPattern *match = FcFontMatch(system, wanted, &outcome);
    FcPatternDestroy(wanted);
    if (!match) {
        return NULL;
    }
    FcChar8 *path = NULL;
    int index = 0;
    FcPatternGetString(match, FC_FILE, 0, &path);
    FcPatternGetInteger(match, FC_INDEX, 0, &index);
    TTF_Font *opened = TTF_OpenFontIndex((const char *)path, (int)styles[face].size, index);
    FcPatternDestroy(match);
    return opened;
}

bool fonts_open(TTF_Font *faces[FONTS], GError **error)
{
    FcConfig *system = FcInitLoadConfigAndFonts();
    bool has_all = system && TTF_Init() == 0;
    for (font face = 0; has_all && face < FONTS; face++) {
        faces[face] = open_match(system, face);
        has_all = faces[face];
    }
    g_clear_pointer(&system, FcConfigDestroy);
    FcFini();
    return has_all || fail(error, "pawl panel: no font is installed (Debian: fonts-dejavu-core)");
}

void fonts_scale(TTF_Font *const faces[FONTS], float scale)
{
    for (font face = 0; face < FONTS; face++) {
        TTF_SetFontSize(faces[face], (int)SDL_roundf(styles[face].size * scale));
        TTF_SetFontHinting(faces[face], TTF_HINTING_LIGHT_SUBPIXEL);
    }
}

void fonts_close(TTF_Font *faces[FONTS])
{
    for (font face = 0; face < FONTS; face++) {
        g_clear_pointer(&faces[face], TTF_CloseFont);
    }
    TTF_Quit();
}
