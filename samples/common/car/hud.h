/* What is written over a driving game's picture. */
#ifndef COMMON_CAR_HUD_H
#define COMMON_CAR_HUD_H

#include "car.h"
#include "common/sample.h"

/* A line of news at the top of the picture. All zeros shows none. */
typedef struct hud_notice {
    char text[1100];
    double until; /* on the sample's `elapsed`; an error stays until the next notice */
    bool is_error;
} hud_notice;

void hud_say(hud_notice *notice, const sample *app, const char *text);
void hud_complain(hud_notice *notice, const tsp_error *error);
void hud_draw_notice(const hud_notice *notice, const sample *app);

/* Speed, gear, engine speed and boost, at the bottom right. */
void hud_draw_dials(tsp_renderer *renderer, const sample_car *car);

/* The tick rate, a hand that goes round once a tick, and `detail`, at the top left. */
void hud_draw_ticks(const sample *app, const char *detail);

/* Pairs of keys and what they do, up to a NULL, at the bottom left. */
void hud_draw_help(tsp_renderer *renderer, const char *const *lines);

#endif
