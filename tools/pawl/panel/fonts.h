/* The panel's type, from the fonts that the system has. */
#pragma once

#include "canvas.h"

#include <SDL_ttf.h>

bool fonts_open(TTF_Font *faces[FONTS], GError **error);
void fonts_scale(TTF_Font *const faces[FONTS], float scale);
void fonts_close(TTF_Font *faces[FONTS]);
