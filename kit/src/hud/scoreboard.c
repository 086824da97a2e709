/* The parts of the HUD that show a race: the map, the timing, the standings and the results. */
#include <truespin/hud.h>

#include "style.h"

#define SPLIT_SECONDS 4 /* for which a split time is shown */
#define MAX_STANDINGS 8 /* rows */

typedef struct clock_text {
    char text[24];
} clock_text;

static clock_text lap_time(double seconds) {
    long thousandths = lround(1000 * seconds);
    clock_text shown = {"–"};
    if (thousandths > 0) {
        snprintf(shown.text, sizeof shown.text, "%d:%06.3f", (int)(thousandths / 60000),
                 (double)(thousandths % 60000) / 1000);
    }
    return shown;
}

/* PRINT for bold text with a dark edge, which can be read straight on the picture. */
#define WRITE(on, x, y, size, rgb, align, ...)                                                     \
    tsp_overlay_print((on).renderer, (on).left + (x) * (on).unit, (on).top + (y) * (on).unit,      \
                      (tsp_text_style){(size) * (on).unit, tsp_rgb(rgb), TSP_FONT_BOLD,            \
                                       TSP_ALIGN_##align, true},                                   \
                      __VA_ARGS__)

static void panel(canvas on, float x, float y, float width, float height) {
    fill(on, (tsp_rect){x, y, width, height}, 12, tsp_rgba(DARK, 0.6F));
}

/* Draws a dot in a car's paint. */
static void draw_dot(canvas on, const tsp_drawn_car *car, float x, float y, float radius) {
    fill(on, (tsp_rect){x - radius, y - radius, 2 * radius, 2 * radius}, radius,
         tsp_rgb(car->livery.paint ? car->livery.paint : WHITE));
}

/* Where a point of the track is on the small map, in units (x and z). North is up. */
static tsp_vec3 on_map(canvas on, const tsp_track *track, tsp_vec3 point) {
    tsp_vec3 size = tsp_bounds_size(track->bounds);
    tsp_vec3 from_middle = tsp_vec3_sub(point, tsp_bounds_centre(track->bounds));
    return tsp_vec3_add_scaled(AT(on.width - 118, 0, 118), from_middle,
                               180 / fmaxf(size.x, size.z));
}

void tsp_hud_minimap(tsp_renderer *renderer, tsp_rect area, const tsp_track *track,
                     tsp_drawn_car *const *cars, int count, int me) {
    canvas on = canvas_of(renderer, area);
    size_t stations = track->station_count;
    size_t stride = stations / 250 + 1;
    panel(on, on.width - 218, 18, 200, 200);
    for (size_t i = 0; i < stations; i += stride) {
        size_t next = i + stride < stations ? i + stride : track->closed ? 0 : stations - 1;
        tsp_vec3 from = on_map(on, track, track->stations[i].centre);
        tsp_vec3 to = on_map(on, track, track->stations[next].centre);
        stroke(on, from.x, from.z, to.x, to.z, 3, tsp_rgb(0xc8ccd4));
    }
    for (int i = 0; i < count; i++) {
        tsp_node_id chassis = cars[i]->nodes.units[0].chassis;
        tsp_vec3 dot = on_map(on, track, tsp_node_drawn_pose(cars[i]->scene, chassis).position);
        draw_dot(on, cars[i], dot.x, dot.z, i == me ? 6 : 4);
    }
}

/* Shows the lap time at the last gate, and its difference from the best lap at that gate. */
static void draw_split(canvas on, const tsp_standing *me) {
    const tsp_lap_timer *timer = &me->timer;
    bool at_line = timer->sector == 0;
    double split = at_line ? timer->last.seconds : timer->current.seconds;
    if (split == 0 || timer->time - timer->lap_began - timer->current.seconds > SPLIT_SECONDS) {
        return;
    }
    double best = INFINITY;
    double best_split = 0;
    for (const tsp_lap *lap = me->laps; lap < me->laps + me->lap_count - at_line; lap++) {
        if (lap->seconds < best) {
            best = lap->seconds;
            best_split = at_line ? best : lap->sectors[0] + (timer->sector - 1) * lap->sectors[1];
        }
    }
    WRITE(on, on.width / 2, 90, 30, WHITE, CENTRE, "%s", lap_time(split).text);
    if (best_split > 0) {
        WRITE(on, on.width / 2, 126, 24, split < best_split ? GREEN : RED, CENTRE, "%+.3f",
              split - best_split);
    }
}

void tsp_hud_timing(tsp_renderer *renderer, tsp_rect area, const tsp_race *race, int me,
                    double now) {
    canvas on = canvas_of(renderer, area);
    tsp_standing mine = tsp_race_standing(race, me);
    double lap = mine.timer.time - mine.timer.lap_began - (tsp_race_time(race) - now);
    panel(on, 18, 18, 220, 150);
    WRITE(on, 32, 26, tsp_race_car_count(race) > 9 ? 38 : 46, AMBER, LEFT, "%d/%d", mine.position,
          tsp_race_car_count(race));
    WRITE(on, 224, 40, 20, WHITE, RIGHT, "Lap %d/%d", mine.lap_count + !mine.finished,
          tsp_race_settings(race)->laps);
    WRITE(on, 32, 84, 18, WHITE, LEFT, "Time\nLast\nBest");
    WRITE(on, 224, 84, 18, WHITE, RIGHT, "%s\n%s\n%s", lap_time(mine.finished ? 0 : lap).text,
          lap_time(mine.timer.last.seconds).text, lap_time(mine.timer.best.seconds).text);
    if (now < 0) {
        WRITE(on, on.width / 2, 150, 120, RED, CENTRE, "%.0f",
              fmin(ceil(-now), ceil(tsp_race_settings(race)->countdown)));
    } else if (now < 1) {
        WRITE(on, on.width / 2, 150, 120, GREEN, CENTRE, "GO");
    } else if (!mine.finished && mine.timer.wrong_way) {
        WRITE(on, on.width / 2, 150, 50, RED, CENTRE, "Wrong way");
    } else if (!mine.finished) {
        draw_split(on, &mine);
    }
}

void tsp_hud_standings(tsp_renderer *renderer, tsp_rect area, const tsp_race *race,
                       tsp_drawn_car *const *cars, int me) {
    const float pitch = 22;
    canvas on = canvas_of(renderer, area);
    tsp_standing mine = tsp_race_standing(race, me);
    int count = tsp_race_car_count(race);
    int rows = (int)fminf(clamp((on.height - 420) / pitch, 3, MAX_STANDINGS), (float)count);
    int first = (int)dclamp(mine.position - (rows >> 1), 1, count - rows + 1);
    if (count < 2) {
        return;
    }
    panel(on, 18, 176, 220, 14 + pitch * (float)rows);
    for (int i = 0; i < count; i++) {
        tsp_standing car = tsp_race_standing(race, i);
        if (car.position < first || car.position >= first + rows) {
            continue;
        }
        float y = 186 + pitch * (float)(car.position - first);
        unsigned rgb = i == me ? AMBER : WHITE;
        PRINT(on, 48, y, 16, rgb, BOLD, RIGHT, "%d", car.position);
        draw_dot(on, cars[i], 61, y + 8, 5);
        PRINT(on, 74, y, 16, rgb, REGULAR, LEFT, "%s", cars[i]->name);
        if (car.finished || car.retired) {
            PRINT(on, 224, y, 16, GREY, REGULAR, RIGHT, "%s", car.finished ? "done" : "out");
        } else if (i != me) {
            PRINT(on, 224, y, 16, GREY, REGULAR, RIGHT, "%+.0f m",
                  round(car.timer.distance - mine.timer.distance) + 0.0); /* never −0 */
        }
    }
}

void tsp_hud_results(tsp_renderer *renderer, tsp_rect area, const tsp_race *race,
                     tsp_drawn_car *const *cars, int me, const char *heading) {
    canvas on = canvas_of(renderer, area);
    int count = tsp_race_car_count(race);
    float left = on.width / 2 - 220;
    float pitch = clamp((on.height - 200) / (float)count, 4, 28);
    fill(on, (tsp_rect){left, 90, 440, 84 + pitch * (float)count}, 12, tsp_rgba(DARK, 0.85F));
    PRINT(on, left + 300, 130, 14, GREY, REGULAR, RIGHT, "Time");
    PRINT(on, left + 420, 130, 14, GREY, REGULAR, RIGHT, "Best lap");
    WRITE(on, on.width / 2, 102, 22, WHITE, CENTRE, "%s", heading);
    for (int i = 0; i < count; i++) {
        tsp_standing car = tsp_race_standing(race, i);
        float y = 152 + pitch * (float)(car.position - 1);
        unsigned rgb = i == me ? AMBER : WHITE;
        WRITE(on, left + 50, y, 0.7F * pitch, rgb, RIGHT, "%d", car.position);
        draw_dot(on, cars[i], left + 66, y + 0.35F * pitch, 0.22F * pitch);
        WRITE(on, left + 82, y, 0.7F * pitch, rgb, LEFT, "%s", cars[i]->name);
        WRITE(on, left + 300, y, 0.7F * pitch, rgb, RIGHT, "%s",
              lap_time(car.finished ? car.seconds : 0).text);
        WRITE(on, left + 420, y, 0.7F * pitch, rgb, RIGHT, "%s",
              lap_time(car.timer.best.seconds).text);
    }
}
