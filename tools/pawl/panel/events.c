/* Turns the mouse and the keyboard into actions. */
#include "actions.h"

enum { TYPED_MAX = PAWL_TEXT_MAX - 1 };

static void append_typed(panel *self, const char *text)
{
    if (self->typed->len + strlen(text) <= TYPED_MAX) {
        g_string_append(self->typed, text);
    }
}

static void edit_field(panel *self, SDL_Keysym key)
{
    GString *typed = self->typed;
    if (key.sym == SDLK_RETURN || key.sym == SDLK_KP_ENTER) {
        act_submit(self);
    } else if (key.sym == SDLK_ESCAPE) {
        act_focus(self, FIELD_NONE);
    } else if (key.sym == SDLK_BACKSPACE && typed->len) {
        g_string_truncate(typed, (size_t)(g_utf8_prev_char(typed->str + typed->len) - typed->str));
    }
}

/* By its place on the keyboard, as some layouts shift their digits. */
static int button_of_key(const panel *self, SDL_Keysym key)
{
    return key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_9
               ? board_button(&self->parts, key.scancode - SDL_SCANCODE_1)
               : -1;
}

static void press_key(panel *self, const SDL_KeyboardEvent *event)
{
    const SDL_Keysym key = event->keysym;
    if (key.mod & (KMOD_CTRL | KMOD_LALT | KMOD_GUI)) {
        self->is_closing = key.mod & KMOD_CTRL && key.sym == SDLK_q;
        return;
    }
    if (self->focus) {
        edit_field(self, key);
        return;
    }
    if (button_of_key(self, key) >= 0 && !event->repeat) {
        act_press(self, button_of_key(self, key));
    }
    for (const binding *each = actions_bindings(self); each->purpose || each->act; each++) {
        /* Only what takes a direction is worth repeating. */
        if (each->act && each->key == key.sym && (!event->repeat || each->argument)) {
            const bool is_reversed = each->reverses && key.mod & KMOD_SHIFT;
            each->act(self, is_reversed ? -each->argument : each->argument);
        }
    }
    self->ignores_text = self->focus && key.sym != SDLK_RETURN;
}

static hotspot hotspot_under_pointer(const panel *self, bool for_wheel)
{
    for (unsigned i = self->hotspots->len; i--;) {
        const hotspot *spot = &g_array_index(self->hotspots, hotspot, i);
        if (box_holds(spot->area, self->pointer) &&
            (for_wheel ? spot->wheel != NULL : spot->press || spot->drag)) {
            return *spot;
        }
    }
    return (hotspot){0};
}

static void perform(panel *self, action *act, int argument)
{
    if (act) {
        act(self, argument);
    }
}

static void press_mouse(panel *self, const SDL_MouseButtonEvent *event)
{
    if (self->held.area.w ||
        (event->button != SDL_BUTTON_LEFT && event->button != SDL_BUTTON_RIGHT)) {
        return;
    }
    self->pointer = canvas_point(self->paint, event->x, event->y);
    self->held = hotspot_under_pointer(self, false);
    self->holds_right = event->button == SDL_BUTTON_RIGHT;
    if (self->held.press != act_focus) {
        act_focus(self, FIELD_NONE);
    }
    perform(self, self->held.press, self->held.argument);
}

static void move_mouse(panel *self, const SDL_MouseMotionEvent *event)
{
    const SDL_FPoint former = self->pointer;
    self->pointer = canvas_point(self->paint, event->x, event->y);
    self->moved = (SDL_FPoint){self->pointer.x - former.x, self->pointer.y - former.y};
    perform(self, self->held.drag, self->held.argument);
}

static void turn_wheel(panel *self, const SDL_MouseWheelEvent *event)
{
    const hotspot spot = hotspot_under_pointer(self, true);
    self->turned = event->y;
    perform(self, spot.wheel, spot.argument);
}

bool panel_handle(panel *self, const SDL_Event *event)
{
    if (event->type == SDL_KEYDOWN || event->type == SDL_MOUSEBUTTONDOWN) {
        g_clear_pointer(&self->notice, g_free);
        self->ignores_text = false;
    }
    switch (event->type) {
    case SDL_QUIT:
        self->is_closing = true;
        break;
    case SDL_KEYDOWN:
        press_key(self, &event->key);
        break;
    case SDL_KEYUP:
        if (!self->focus && button_of_key(self, event->key.keysym) >= 0) {
            act_release(self, button_of_key(self, event->key.keysym));
        }
        break;
    case SDL_TEXTINPUT:
        if (self->focus && !self->ignores_text) {
            append_typed(self, event->text.text);
        }
        break;
    case SDL_MOUSEBUTTONDOWN:
        press_mouse(self, &event->button);
        break;
    case SDL_MOUSEBUTTONUP:
        perform(self, self->held.release, self->held.argument);
        self->held = (hotspot){0};
        break;
    case SDL_MOUSEMOTION:
        move_mouse(self, &event->motion);
        break;
    case SDL_MOUSEWHEEL:
        turn_wheel(self, &event->wheel);
        break;
    case SDL_RENDER_DEVICE_RESET:
        canvas_forget_textures(self->paint);
        break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE && !self->held.area.w) {
            self->pointer = (SDL_FPoint){-1, -1};
        }
        break;
    default:
        return false;
    }
    return true;
}
