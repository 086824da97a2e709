/* A settings menu for keyboard, mouse and gamepad. Its rows are declared anew in each frame:
 *
 *     menu_begin(&settings, &app);
 *     menu_switch(&settings, "Spin blur", &blur);
 *     ...
 *     menu_draw(&settings, app.renderer);
 *
 * Tab or Start opens it. Esc closes it, or else the window. */
#ifndef COMMON_MENU_H
#define COMMON_MENU_H

#include "sample.h"

#define MENU_ROWS 24

/* All zeros is a closed menu. */
typedef struct menu {
    bool open;
    int chosen;
    int step; /* how the player changed the chosen row in this frame: −1, 0 or 1 */
    int count;
    struct {
        const char *label;
        char value[40];
    } rows[MENU_ROWS];
} menu;

/* Reads the frame's input. */
void menu_begin(menu *list, const sample *app);

/* Adds a row that shows a value, and returns how it was changed: −1, 0 or 1. */
__attribute__((format(printf, 3, 4))) int menu_row(menu *list, const char *label,
                                                   const char *format, ...);

/* Rows that change a value, and return whether they did. */
bool menu_switch(menu *list, const char *label, bool *on);
bool menu_choice(menu *list, const char *label, int *value, int count, const char *name);

/* The rows for the frame multiplier and the headset. */
void menu_presentation(menu *list, sample *app);

void menu_draw(const menu *list, tsp_renderer *renderer);

/* How often, and whether, a key or a gamepad button (0 for none) went down in this frame. */
int presses(const sample *app, int key, int button);
bool pressed(const sample *app, int key, int button);

#endif
