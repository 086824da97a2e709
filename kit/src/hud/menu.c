#include <truespin/menu.h>

#include "style.h"

#include <stdarg.h>

#define WIDTH 380.0F /* points */
#define MARGIN 16.0F
#define ROW_HEIGHT 28.0F
#define HEADING_HEIGHT 44.0F

static bool pressed(const tsp_loop *loop, int key, int button) {
    return tsp_loop_presses(loop, key, button) > 0;
}

/* Returns a row's rectangle on the screen. Rows shrink to fit a low or narrow window. */
static tsp_rect row_area(const tsp_menu *menu, const tsp_renderer *renderer, int row) {
    tsp_rect screen = tsp_overlay_area(renderer);
    float room = screen.height - 3 * MARGIN - HEADING_HEIGHT;
    float height = fminf(ROW_HEIGHT, fmaxf(room / (float)(menu->count > 0 ? menu->count : 1), 4));
    float width = fminf(WIDTH, fmaxf(screen.width - 2 * MARGIN, 4 * MARGIN));
    height = fminf(height, ROW_HEIGHT * width / WIDTH);
    float x = menu->centred ? (screen.width - width) / 2 : screen.width - width - MARGIN;
    float top =
        menu->centred ? (screen.height - HEADING_HEIGHT - height * (float)menu->count) / 2 : MARGIN;
    return (tsp_rect){x, top + HEADING_HEIGHT + height * (float)row, width, height};
}

/* Highlights the row under the pointer. A click on its left part steps the value down, and a click
 * on its right part steps it up. */
static void read_mouse(tsp_menu *menu, const tsp_loop *loop) {
    tsp_mouse mouse = tsp_window_mouse(loop->window);
    tsp_rect first = row_area(menu, loop->renderer, 0);
    float row = (mouse.y - first.y) / first.height;
    bool clicked = tsp_key_presses(loop->window, TSP_MOUSE_LEFT) > 0;
    if (mouse.x > first.x && mouse.x < first.x + first.width && row >= 0 &&
        row < (float)menu->count && (clicked || mouse.moved_y != 0)) {
        menu->chosen = (int)row;
        menu->step = !clicked ? menu->step : mouse.x < first.x + 0.6F * first.width ? -1 : 1;
    }
}

bool tsp_menu_begin(tsp_menu *menu, const tsp_loop *loop) {
    bool quits = false;
    if (!menu->listening && pressed(loop, TSP_KEY_ESCAPE, 0)) {
        bool *open = menu->open || !menu->panel ? &menu->open : menu->panel;
        quits = !*open;
        *open = false;
    }
    if (quits && !menu->asks_to_quit) {
        tsp_window_close(loop->window);
    }
    menu->open ^= !menu->listening && pressed(loop, TSP_KEY_TAB, TSP_PAD_START);
    tsp_menu_navigate(menu, loop);
    return quits && menu->asks_to_quit;
}

void tsp_menu_navigate(tsp_menu *menu, const tsp_loop *loop) {
    menu->step = 0;
    menu->heard = (tsp_source){0};
    if (menu->listening) {
        menu->listening = menu->open && !pressed(loop, TSP_KEY_ESCAPE, 0) &&
                          !tsp_listen(&menu->listener, loop->window, &menu->heard);
    } else if (menu->open && menu->count > 0) {
        int move = tsp_loop_presses(loop, TSP_KEY_DOWN, TSP_PAD_DOWN) -
                   tsp_loop_presses(loop, TSP_KEY_UP, TSP_PAD_UP);
        menu->chosen = (menu->chosen + move % menu->count + menu->count) % menu->count;
        menu->step = (pressed(loop, TSP_KEY_RIGHT, TSP_PAD_RIGHT) ||
                      pressed(loop, TSP_KEY_ENTER, TSP_PAD_A)) -
                     pressed(loop, TSP_KEY_LEFT, TSP_PAD_LEFT);
        read_mouse(menu, loop);
    }
    menu->count = 0;
}

__attribute__((format(printf, 3, 4))) int tsp_menu_row(tsp_menu *menu, const char *label,
                                                       const char *format, ...) {
    if (menu->count == TSP_MAX_MENU_ROWS) {
        return 0;
    }
    tsp_menu_item *row = &menu->rows[menu->count];
    va_list values;
    va_start(values, format);
    snprintf(row->label, sizeof row->label, "%s", label);
    vsnprintf(row->value, sizeof row->value, format, values);
    va_end(values);
    return menu->count++ == menu->chosen ? menu->step : 0;
}

bool tsp_menu_button(tsp_menu *menu, const char *label) {
    return tsp_menu_row(menu, label, "%s", "") != 0;
}

bool tsp_menu_switch(tsp_menu *menu, const char *label, bool *on) {
    bool changed = tsp_menu_row(menu, label, "%s", *on ? "on" : "off") != 0;
    *on ^= changed;
    return changed;
}

bool tsp_menu_choice(tsp_menu *menu, const char *label, int *value, int count, const char *name) {
    int step = tsp_menu_row(menu, label, "%s", name);
    *value = count > 0 ? (*value + step + count) % count : 0;
    return step != 0;
}

void tsp_menu_presentation(tsp_menu *menu, tsp_loop *loop) {
    int multiplier = loop->pacer.multiplier == TSP_MATCH_DISPLAY ? 0 : loop->pacer.multiplier;
    char name[32] = "as the display";
    if (multiplier > 0) {
        snprintf(name, sizeof name, "%d×", multiplier);
    }
    if (tsp_menu_choice(menu, "Frames a tick", &multiplier, TSP_MAX_MULTIPLIER + 1, name)) {
        tsp_pacer_set_multiplier(&loop->pacer, multiplier > 0 ? multiplier : TSP_MATCH_DISPLAY);
    }
    int mode = (int)tsp_presenter_xr(loop->presenter);
    if (tsp_menu_choice(menu, "Headset", &mode, TSP_XR_STEREO + 1,
                        tsp_xr_mode_name((tsp_xr_mode)mode))) {
        tsp_loop_set_xr(loop, (tsp_xr_mode)mode);
    }
}

/* Lists an action's sources in short: keys by their names, and the rest by their devices. */
static void describe_sources(const tsp_source sources[TSP_MAX_SOURCES], char *text, size_t size) {
    size_t length = (size_t)snprintf(text, size, "none");
    for (int i = 0, listed = 0; i < TSP_MAX_SOURCES && length < size; i++) {
        const tsp_source *source = &sources[i];
        char name[64] = "pad";
        if (source->kind == TSP_SOURCE_KEY) {
            tsp_source_format(*source, name, sizeof name);
        } else if (source->joystick >= TSP_MAX_GAMEPADS) {
            snprintf(name, sizeof name, "%s %d",
                     source->kind == TSP_SOURCE_AXIS ? "axis" : "button", source->code);
        }
        if (source->kind != TSP_SOURCE_NONE && !(strcmp(name, "pad") == 0 && strstr(text, name))) {
            length = listed ? length : 0;
            length +=
                (size_t)snprintf(text + length, size - length, "%s%s", listed++ ? ", " : "", name);
        }
    }
}

bool tsp_menu_bindings(tsp_menu *menu, tsp_bindings *bindings) {
    bool changed = false;
    for (tsp_action action = 0; action < TSP_ACTION_COUNT; action++) {
        bool chosen = menu->count == menu->chosen;
        if (chosen && menu->heard.kind != TSP_SOURCE_NONE) {
            tsp_bindings_set(bindings, action, menu->heard);
            changed = true;
        }
        char label[32];
        snprintf(label, sizeof label, "%s", tsp_action_name(action));
        label[0] += 'A' - 'a';
        label[strcspn(label, "_")] = strchr(label, '_') ? ' ' : '\0';
        char sources[sizeof menu->rows[0].value] = "press or move it";
        if (!chosen || !menu->listening) {
            describe_sources(bindings->sources[action], sources, sizeof sources);
        }
        if (tsp_menu_row(menu, label, "%s", sources) != 0) {
            menu->listening = true;
            menu->listener = (tsp_listener){0};
        }
    }
    return changed;
}

void tsp_menu_draw(const tsp_menu *menu, tsp_renderer *renderer) {
    if (!menu->open) {
        return;
    }
    tsp_rect end = row_area(menu, renderer, menu->count);
    float top = row_area(menu, renderer, 0).y - HEADING_HEIGHT;
    tsp_overlay_rect(renderer, (tsp_rect){end.x, top, end.width, end.y + 12 - top}, 12,
                     tsp_rgba(DARK, 0.9F));
    tsp_text_style style = tsp_text_style_of(20, tsp_rgb(WHITE));
    style.font = TSP_FONT_BOLD;
    tsp_overlay_text(renderer, end.x + 18, top + 13, style, menu->title ? menu->title : "Settings");
    for (int i = 0; i < menu->count; i++) {
        tsp_rect row = row_area(menu, renderer, i);
        bool chosen = i == menu->chosen;
        if (chosen) {
            tsp_overlay_rect(renderer, (tsp_rect){row.x + 8, row.y, row.width - 16, row.height}, 6,
                             tsp_rgb(AMBER));
        }
        style = tsp_text_style_of(0.6F * row.height, tsp_rgb(chosen ? DARK : 0xdde3ee));
        float y = row.y + 0.2F * row.height;
        tsp_overlay_text(renderer, row.x + 18, y, style, menu->rows[i].label);
        tsp_overlay_text(renderer, row.x + 0.52F * row.width, y, style,
                         chosen && menu->rows[i].value[0] ? "‹" : "");
        tsp_overlay_text(renderer, row.x + row.width - 24, y, style, chosen ? "›" : "");
        style.align = TSP_ALIGN_CENTRE;
        /* A long value shrinks to fit between the arrows. */
        float width = tsp_overlay_text_width(renderer, style, menu->rows[i].value);
        style.size = width > 0.38F * row.width
                         ? floorf(fmaxf(style.size * 0.38F * row.width / width, 1))
                         : style.size;
        tsp_overlay_text(renderer, row.x + 0.74F * row.width, y, style, menu->rows[i].value);
    }
}
