/* Times one second of Truck Town at 60 frames a second, without rendering. It compares 10 ticks a
 * second with 60. */
#include "bench.h"
#include "groups.h"

#include "truck_town/game.h"

#define FRAMES 60

typedef struct drive {
    game *play;
    int ticks; /* in each second */
} drive;

static void play_a_second(void *context) {
    const drive *side = context;
    int frames = FRAMES / side->ticks;
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % frames == 0) {
            game_tick(side->play, 1.0 / side->ticks);
        }
        game_update(side->play, (float)(frame % frames) / (float)frames, 1.0 / FRAMES);
    }
}

void bench_town(bench *run) {
    if (!bench_wants(run, "town/frame")) {
        return;
    }
    game_def def = game_default_def();
    drive sides[] = {{game_create(&def, NULL), 10}, {game_create(&def, NULL), 60}};
    double distances[2];
    for (int i = 0; i < 2; i++) {
        for (int second = 0; second < 10; second++) {
            play_a_second(&sides[i]);
        }
        distances[i] = tsp_vehicle_get_state(sides[i].play->cars[0]->vehicle).distance;
    }
    bench_require(fabs(distances[0] / distances[1] - 1) < 0.05, "both sides drive as far");
    bench_side baseline = {"our 60 ticks/s", play_a_second, NULL, &sides[1], FRAMES};
    bench_compare(run, "town/frame", 1,
                  (bench_side){.run = play_a_second, .context = sides, .units = FRAMES}, &baseline,
                  1);
    for (int i = 0; i < 2; i++) {
        bench_require(tsp_vehicle_get_state(sides[i].play->cars[0]->vehicle).speed > 3,
                      "the tour drives");
        game_destroy(sides[i].play);
    }
}
