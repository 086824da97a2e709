/* Decides what stands beside the track. Corners are read from the speed plan, and get run-off, tyre
 * walls, braking boards and stands. Nothing is put where it would reach over a barrier. */
#include "site.h"

#define MIN_SLOWING 0.85F /* a corner is where the speed falls to under this share */
#define WHITE 0xffffff

/* The matrix that stretches a prop of that length along a side, from one point to another. */
static tsp_mat4 stretched(const site *place, tsp_vec3 from, tsp_vec3 to, int side, float length) {
    tsp_vec3 x = tsp_vec3_scale(tsp_vec3_sub(to, from), (side == TSP_LEFT ? 1 : -1) / length);
    tsp_vec3 z = tsp_vec3_scale(tsp_vec3_normalize(AT(-x.z, 0, x.x)), place->unit);
    tsp_vec3 at = tsp_vec3_lerp(from, to, 0.5F);
    return (tsp_mat4){
        {x.x, x.y, x.z, 0, 0, place->unit, 0, 0, z.x, 0, z.z, 0, at.x, at.y, at.z, 1}};
}

static tsp_vec3 beyond_barrier(const site *place, long station, int side, float metres) {
    return tsp_vec3_add_scaled(foot_of(place, station, side),
                               outwards(station_of(place, station), side), metres * place->unit);
}

/* Puts a module beside the track, from `setback` to `setback + depth` beyond the barrier, if it has
 * room there and would not be squeezed or stretched much. */
static bool place_module(site *place, prop_kind kind, long station, int side, float setback,
                         float depth) {
    long last = station + stations_in(place, MODULE_LENGTH);
    tsp_mat4 matrix = stretched(place, beyond_barrier(place, station, side, setback),
                                beyond_barrier(place, last, side, setback), side, MODULE_LENGTH);
    bool fits = fabsf(tsp_vec3_length(tsp_mat4_column(&matrix, 0)) / place->unit - 1) < 0.4F;
    for (long i = station; i < last; i++) {
        fits &= !station_of(place, i)->bridge &&
                side_of(place, i, side)->built < setback * place->unit + 1e-3F;
    }
    for (int along = -1; along <= 1; along++) {
        for (int back = 0; back <= 4 && fits; back++) {
            float behind = depth * (float)back / 4;
            tsp_vec3 point = tsp_mat4_point(&matrix, AT(along * MODULE_LENGTH / 2.0, 0, -behind));
            fits = tspi_nearest_barrier(place, point, NO_STATION).clearance >
                   0.6F * (setback + behind) * place->unit;
        }
    }
    if (!fits) {
        return false;
    }
    tspi_add_prop(place, kind, matrix, WHITE);
    if (depth > 1) {
        const double half = MODULE_LENGTH / 2.0;
        tspi_lower_land(place, (tsp_vec3[]){tsp_mat4_point(&matrix, AT(-half, 0, 0)),
                                            tsp_mat4_point(&matrix, AT(half, 0, 0)),
                                            tsp_mat4_point(&matrix, AT(half, 0, -depth)),
                                            tsp_mat4_point(&matrix, AT(-half, 0, -depth))});
    }
    for (long i = station; i < last; i++) {
        side_of(place, i, side)->built = (setback + depth) * place->unit;
    }
    return true;
}

/* A row of stands behind a wall and a catch fence. */
static void place_stands(site *place, prop_kind kind, long first, int side, int count) {
    long step = stations_in(place, MODULE_LENGTH);
    for (long at = first; at < first + count * step; at += step) {
        if (place_module(place, PROP_FENCE, at, side, 0.7F, 0)) {
            place_module(place, kind, at, side, 3.5F, 13);
        }
    }
}

/* The pits are on the inside of the circuit, and face the main stand across the grid. */
static void place_start(site *place, long line, int side) {
    long step = stations_in(place, MODULE_LENGTH);
    for (long i = -10; i < 8; i++) {
        place_module(place, i == 0 ? PROP_TOWER : PROP_GARAGE + (i + 10) % GARAGES, line + i * step,
                     side, 0.7F, 21);
    }
    place_stands(place, PROP_STAND, line - 8 * step, !side, 13);
    for (long i = line - 11 * step; i < line + 9 * step; i++) {
        side_of(place, i, TSP_LEFT)->wall = side_of(place, i, TSP_RIGHT)->wall = PROP_CONCRETE_WALL;
    }
}

/* Stands a prop just behind the barrier, facing the cars that come. */
static void place_sign(site *place, prop_kind kind, long station, int side, unsigned tint) {
    tsp_vec3 foot = beyond_barrier(place, station, side, 2);
    if (!station_of(place, station)->bridge &&
        side_of(place, station, side)->built < 3 * place->unit &&
        tspi_nearest_barrier(place, foot, NO_STATION).clearance > 1.7F * place->unit) {
        tsp_quat facing =
            tsp_quat_look(tsp_vec3_scale(station_of(place, station)->forward, -1), AT(0, 1, 0));
        tsp_pose pose = {foot, facing, AT(place->unit, place->unit, place->unit)};
        tspi_add_prop(place, kind, tsp_pose_matrix(pose), tint);
        for (long i = station - stations_in(place, 8); i <= station; i++) {
            side_of(place, i, side)->built =
                at_least(side_of(place, i, side)->built, 3 * place->unit);
        }
    }
}

static float speed_at(const site *place, long station) {
    return place->plan->speeds[wrapped(place, station)];
}

/* Equips the corner that cars brake for from one station, and are slowest in at another. The boards
 * count down to where they turn in, and the first stands before they brake. */
static void equip_corner(site *place, long braking, long apex) {
    const tsp_line_point *line = place->plan->line->points;
    float curvature = line[wrapped(place, apex)].curvature;
    int outside = curvature > 0 ? TSP_RIGHT : TSP_LEFT;
    long turn_in = apex;
    while (turn_in > braking && line[wrapped(place, turn_in)].curvature / curvature > 0.4F) {
        turn_in--;
    }
    long between = stations_in(place, BOARD_SPACING);
    for (long i = 0; i < BOARDS && (i < 2 || turn_in - i * between > braking); i++) {
        for (int side = 0; side < 2; side++) {
            place_sign(place, PROP_BOARD + i,
                       turn_in - stations_in(place, (double)(i + 1) * BOARD_SPACING), side, WHITE);
        }
    }
    long first = turn_in - stations_in(place, 20);
    long last = apex + stations_in(place, 60);
    for (long i = first; i < last; i++) {
        trackside *plan = side_of(place, i, outside);
        float from_end = (float)dmin((double)(i - first), (double)(last - i));
        plan->run_off = at_least(plan->run_off, sqrtf(at_most(from_end / 5, 1)));
        plan->wall = PROP_TYRE_WALL;
    }
    place_sign(place, PROP_MARSHAL_POST, apex + stations_in(place, 25), !outside, WHITE);
    bool slow = speed_at(place, apex) < 0.6F * speed_at(place, braking);
    if (slow || random_between(place, 0, 1) < 0.4) {
        place_stands(place, slow ? PROP_STAND : PROP_OPEN_STAND, turn_in - stations_in(place, 24),
                     outside, 8);
    }
}

static void place_gantry(site *place, int gate) {
    const tsp_track *track = place->track;
    long station = (long)track->start + lround(track->length * gate / TSP_SECTORS / track->spacing);
    tsp_vec3 left = beyond_barrier(place, station, TSP_LEFT, 0.6F);
    tsp_vec3 right = beyond_barrier(place, station, TSP_RIGHT, 0.6F);
    for (int i = 0; i <= 4; i++) {
        if (tspi_nearest_barrier(place, tsp_vec3_lerp(left, right, (float)i / 4),
                                 wrapped(place, station))
                .clearance < place->unit) {
            return;
        }
    }
    float span = tsp_vec3_distance(left, right) / place->unit;
    tsp_sketch s = {place->builder, stretched(place, left, right, TSP_LEFT, span)};
    tspi_sketch_gantry(s, span, gate % TSP_SECTORS == 0);
    tspi_add_part(place, TSP_PLAIN_MATERIAL, true);
}

/* Runs of hoardings and of flags fill the gaps, so that something always passes close by. */
static void place_advertising(site *place, int side) {
    static const unsigned flags[] = {0xe03a2e, 0xf5c531, 0x2f7fd6, 0xffffff};
    long step = stations_in(place, MODULE_LENGTH);
    for (long at = 0; at < place->count - 5 * step; at += 4 * step) {
        int choice = (int)random_between(place, 0, 2.6 * HOARDINGS);
        for (long i = 0; i < 4; i++) {
            if (choice < HOARDINGS) {
                place_module(place, PROP_HOARDING + choice, at + i * step, side, 0.8F, 0);
            } else if (choice == HOARDINGS) {
                place_sign(place, PROP_FLAG, at + i * step, side, flags[i]);
            } else if (choice < HOARDINGS + 3) {
                place_module(place, PROP_FENCE, at + i * step, side, 0.7F, 0);
            }
        }
    }
}

void tspi_place_buildings(site *place) {
    const tsp_track *track = place->track;
    float turning = 0;
    for (long i = 0; i < place->count; i++) {
        turning += track->stations[i].curvature;
    }
    place_start(place, (long)track->start, turning > 0 ? TSP_LEFT : TSP_RIGHT);
    long finish = place->count - (long)track->start;
    for (int side = 0; side < 2 && !track->closed; side++) {
        place_stands(place, PROP_OPEN_STAND, finish - stations_in(place, 40), side, 5);
    }
    for (long apex = (long)track->start; apex < finish; apex++) {
        long braking = apex;
        while (speed_at(place, apex + 1) >= speed_at(place, apex) &&
               speed_at(place, braking - 1) > speed_at(place, braking)) {
            braking--;
        }
        if (speed_at(place, apex) < MIN_SLOWING * speed_at(place, braking)) {
            equip_corner(place, braking, apex);
        }
    }
    for (int gate = 0; gate < TSP_SECTORS + !track->closed; gate++) {
        place_gantry(place, gate);
    }
    place_advertising(place, TSP_LEFT);
    place_advertising(place, TSP_RIGHT);
}

/* Plants a tree or a bush, unless it would reach over a barrier or into a building. */
static void plant(site *place, tsp_vec3 point, float size) {
    nearest_barrier near = tspi_nearest_barrier(place, point, NO_STATION);
    float roll = random_between(place, 0, 1);
    point = tspi_land_at(place, point);
    float pines = 0.45F + 1.4F * tsp_noise(tsp_vec3_scale(point, 0.004F / place->unit), 0, 9);
    tsp_plant kind = random_between(place, 0, 1) < pines ? TSP_PLANT_PINE
                     : roll < 0.07                       ? TSP_PLANT_MAPLE
                     : roll < 0.22                       ? TSP_PLANT_POPLAR
                                                         : TSP_PLANT_OAK;
    float room = 0;
    for (long i = near.station - 2; i <= near.station + 2; i++) {
        room = at_least(room, side_of(place, i, near.side)->built);
    }
    size *= random_between(place, 0.75, 1.25) * place->unit;
    if (near.clearance > at_least(room + size, 3.4F * size)) {
        tsp_pose pose = {point, tsp_quat_about(AT(0, 1, 0), random_between(place, 0, TSP_TAU)),
                         AT(size, size * random_between(place, 0.95, 1.25), size)};
        tspi_add_prop(place, (prop_kind)kind, tsp_pose_matrix(pose),
                      tsp_mix_colors(WHITE, 0xa8bcae, random_between(place, 0, 1)));
    }
}

/* Woods are dense beside the track. On the hills their trees are fewer and larger. */
static void plant_woods(site *place) {
    double attempts = 0.75 * place->track->spacing / place->unit;
    for (long i = 0; i < 2 * place->count; i++) {
        for (int k = (int)dmin(attempts + random_between(place, 0, 1), 12); k > 0; k--) {
            float away = random_between(place, 0, 1);
            tsp_vec3 point = tsp_vec3_add_scaled(
                beyond_barrier(place, i / 2, (int)(i % 2), 6 + 60 * away * away),
                station_of(place, i / 2)->forward, random_between(place, -2, 2) * place->unit);
            if (random_between(place, 0, 1) < 0.05F + 0.6F * tspi_woodland(place, point)) {
                plant(place, point, 1.55F);
            }
        }
    }
    const terrain *land = &place->land;
    for (int i = 0; i < land->rows * land->columns / 2; i++) {
        tsp_vec3 cells = AT(random_between(place, 0, land->columns - 1), 0,
                            random_between(place, 0, land->rows - 1));
        tsp_vec3 point = tsp_vec3_add_scaled(land->corner, cells, land->cell);
        if (random_between(place, 0, 1) < 0.02F + 0.8F * tspi_woodland(place, point)) {
            plant(place, point, 2.2F);
        }
    }
}

static void place_barrier(site *place, prop_kind kind, tsp_roadside from, tsp_vec3 to, int side,
                          unsigned tint) {
    tsp_mat4 matrix = stretched(place, from.foot, to, side, 1);
    matrix.m[5] = from.top.y - from.foot.y;
    tspi_add_prop(place, kind, matrix, tint);
}

void tspi_place_barriers_and_trees(site *place) {
    static const unsigned walls[] = {WHITE, WHITE, 0x3a78c8, 0x3a78c8};
    const tsp_track *track = place->track;
    for (long i = 0; i < place->count - !track->closed; i++) {
        for (int side = 0; side < 2; side++) {
            prop_kind kind =
                station_of(place, i)->bridge ? PROP_CONCRETE_WALL : side_of(place, i, side)->wall;
            unsigned tint = kind == PROP_TYRE_WALL ? (i % 2 ? WHITE : 0xe0382c)
                            : kind                 ? walls[i % 4]
                                                   : WHITE;
            place_barrier(place, kind ? kind : PROP_GUARDRAIL,
                          tsp_track_roadside(track, i, (tsp_side)side), foot_of(place, i + 1, side),
                          side, tint);
        }
    }
    for (int end = 0; end < 2 && !track->closed; end++) {
        long station = end * (place->count - 1);
        tsp_roadside from = tsp_track_roadside(track, station, TSP_LEFT);
        from.top = tsp_vec3_lerp(from.foot, from.top, 2);
        place_barrier(place, PROP_CONCRETE_WALL, from, foot_of(place, station, TSP_RIGHT), !end,
                      0xe0382c);
    }
    plant_woods(place);
}
