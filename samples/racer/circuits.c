#include "circuits.h"

#include "common/sample.h"

#define LEVEL(x, y, z)                                                                             \
    { {x, y, z}, {6, 6}, 0 }
#define BANKED(x, z, banking)                                                                      \
    { {x, 0, z}, {8, 8}, banking }

static const tsp_track_point eight[] = {
    LEVEL(0, 0, 0),      LEVEL(0, 0, 130),     LEVEL(0, 1, 260),    LEVEL(25, 2, 320),
    LEVEL(85, 4, 325),   LEVEL(120, 6, 270),   LEVEL(170, 8, 245),  LEVEL(240, 10, 265),
    LEVEL(285, 11, 225), LEVEL(255, 11, 170),  LEVEL(140, 10, 150), LEVEL(0, 9, 190),
    LEVEL(-120, 8, 215), LEVEL(-190, 7, 160),  LEVEL(-185, 5, 60),  LEVEL(-135, 4, 10),
    LEVEL(-150, 3, -70), LEVEL(-145, 2, -190), LEVEL(-85, 1, -250), LEVEL(-15, 0, -215),
    LEVEL(0, 0, -120)};

static const tsp_track_point speedway[] = {
    BANKED(0, 0, -0.05F),      BANKED(0, 90, -0.05F),    BANKED(0, 180, -0.15F),
    BANKED(35, 265, -0.3F),    BANKED(120, 300, -0.3F),  BANKED(205, 265, -0.3F),
    BANKED(240, 180, -0.15F),  BANKED(240, 90, -0.05F),  BANKED(240, -90, -0.05F),
    BANKED(240, -180, -0.15F), BANKED(205, -265, -0.3F), BANKED(120, -300, -0.3F),
    BANKED(35, -265, -0.3F),   BANKED(0, -180, -0.15F),  BANKED(0, -90, -0.05F)};

static const tsp_track_point climb[] = {
    LEVEL(0, 0, 0),      LEVEL(0, 0, 120),     LEVEL(20, 6, 240),    LEVEL(5, 14, 350),
    LEVEL(25, 18, 400),  LEVEL(65, 21, 385),   LEVEL(80, 28, 290),   LEVEL(120, 37, 180),
    LEVEL(115, 46, 70),  LEVEL(140, 50, 25),   LEVEL(180, 53, 45),   LEVEL(195, 61, 150),
    LEVEL(250, 69, 230), LEVEL(245, 77, 330),  LEVEL(280, 82, 390),  LEVEL(335, 86, 365),
    LEVEL(360, 95, 250), LEVEL(430, 102, 170), LEVEL(520, 106, 160), LEVEL(620, 106, 170)};

static const struct {
    const char *name;
    const tsp_track_point *points;
    size_t count;
    tsp_track_shape shape;
} circuits[CIRCUIT_COUNT] = {{"Grand Prix", NULL, 0, TSP_TRACK_CLOSED},
                             {"Figure of eight", eight, COUNT_OF(eight), TSP_TRACK_CLOSED},
                             {"Speedway", speedway, COUNT_OF(speedway), TSP_TRACK_CLOSED},
                             {"Hill climb", climb, COUNT_OF(climb), TSP_TRACK_OPEN}};

const char *circuit_name(int which) {
    return circuits[which].name;
}

tsp_track_def circuit_def(int which) {
    tsp_track_def def = tsp_default_track_def();
    def.host = app_host();
    if (circuits[which].points) {
        def.points = circuits[which].points;
        def.point_count = circuits[which].count;
        def.shape = circuits[which].shape;
    }
    return def;
}
