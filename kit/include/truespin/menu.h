/** @file
 *  A menu for keyboard, mouse and gamepad. Its rows are declared anew in each frame:
 *
 *      tsp_menu_begin(&menu, &loop);
 *      tsp_menu_switch(&menu, "Spin blur", &blur);
 *      tsp_menu_draw(&menu, loop.renderer); */
#ifndef TRUESPIN_MENU_H
#define TRUESPIN_MENU_H

#include <truespin/input.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most rows of a menu. Further ones are left out. */
#define TSP_MAX_MENU_ROWS 32

/** A row of a menu. */
typedef struct tsp_menu_item {
    char label[40]; /**< on the left */
    char value[64]; /**< on the right; empty for a button */
} tsp_menu_item;

/** A menu. All zeros is a closed one. */
typedef struct tsp_menu {
    bool open;         /**< setting: it is shown, and reads the input */
    const char *title; /**< setting: NULL is "Settings" */
    bool centred;      /**< setting: it is in the middle of the picture, not at the right */
    bool *panel;       /**< setting: the `open` of another panel, which Esc closes too; or NULL */
    bool asks_to_quit; /**< setting: Esc leaves the window open; see tsp_menu_begin() */
    int chosen;        /**< the index of the highlighted row */
    int step;          /**< how the player changed the chosen row in this frame: −1, 0 or 1 */
    int count;         /**< rows declared so far in this frame */
    tsp_menu_item rows[TSP_MAX_MENU_ROWS]; /**< those rows */
    bool listening;                        /**< it waits for the source to bind to the chosen row */
    tsp_listener listener;                 /**< finds that source */
    tsp_source heard;                      /**< the source, in the frame in which it was found */
} tsp_menu;

/** Opens or closes the menu on Tab or Start. Esc closes it, or else its `panel`, or else the
 *  window. With `asks_to_quit` it returns true in place of the last, so that you can ask first.
 *  Then it does as tsp_menu_navigate(). */
TSP_API bool tsp_menu_begin(tsp_menu *menu, const tsp_loop *loop);

/** Reads the arrows, Enter, the mouse and the gamepad if the menu is open, and clears the rows so
 *  that they can be declared again. */
TSP_API void tsp_menu_navigate(tsp_menu *menu, const tsp_loop *loop);

/** Adds a row that shows a value, as printf() formats it. Returns how it was changed: −1, 0 or 1.
 */
TSP_API int tsp_menu_row(tsp_menu *menu, const char *label, const char *format, ...);

/** Adds a row with no value, and returns whether it was pressed. */
TSP_API bool tsp_menu_button(tsp_menu *menu, const char *label);

/** Adds a row that toggles `*on`, and returns whether it did. */
TSP_API bool tsp_menu_switch(tsp_menu *menu, const char *label, bool *on);

/** Adds a row that shows `name`, and cycles `*value` from 0 to `count` − 1. Returns whether it did.
 */
TSP_API bool tsp_menu_choice(tsp_menu *menu, const char *label, int *value, int count,
                             const char *name);

/** Adds the rows that set the frame multiplier and the headset's mode. */
TSP_API void tsp_menu_presentation(tsp_menu *menu, tsp_loop *loop);

/** Adds a row for each action, which binds the next key, button or axis to it. Returns whether the
 *  bindings changed. */
TSP_API bool tsp_menu_bindings(tsp_menu *menu, tsp_bindings *bindings);

/** Draws the menu if it is open. */
TSP_API void tsp_menu_draw(const tsp_menu *menu, tsp_renderer *renderer);

#ifdef __cplusplus
}
#endif
#endif
