/* Everything that is swept along the track: tarmac, kerbs, verges, run-off, embankments and
 * bridges, and the paint on the road. */
#include "site.h"

#define CHUNK_SPANS 48   /* in one mesh */
#define MAX_PROFILE 14   /* points of a cross-section */
#define KERBED_RADIUS 22 /* road widths; tighter bends have striped kerbs */
#define PAINTED_BOXES 24
#define PAINT_LIFT 0.015F
#define DECK_DEPTH 0.7F

#define TARMAC 0x66676c
#define RUBBER 0x35353a
#define PAINT 0xf2f2ee
#define DRY_GRASS 0xa3ad58
#define CONCRETE 0xa9a8a2

/* A cross-section. On the left side and across the road, its points go to the left. */
typedef struct profile {
    size_t count;
    tsp_vec3 points[MAX_PROFILE];
    tsp_color colors[MAX_PROFILE];
} profile;

typedef profile profile_maker(site *place, long station, int side);

static void add_point(profile *section, tsp_vec3 point, tsp_color color) {
    section->points[section->count] = point;
    section->colors[section->count++] = color;
}

/* How much rubber cars leave at a station, from 0 to 1: most where they brake and turn. */
static float rubber_at(const site *place, long station) {
    float demand = 0;
    for (long i = station - 4; i <= station + 4; i++) {
        const tsp_line_point *point = &place->plan->line->points[wrapped(place, i)];
        float speed = place->plan->speeds[wrapped(place, i)];
        float next = place->plan->speeds[wrapped(place, i + 1)];
        float braking = (speed * speed - next * next) / (2 * (float)place->track->spacing);
        demand += at_least(braking, 0) + speed * speed * fabsf(point->curvature);
    }
    return at_most(0.35F + demand / 120, 1);
}

/* White lines at the edges, and the tracks of two tyres along the racing line. */
static profile tarmac_profile(site *place, long station, int side) {
    static const float tracks[][2] = {{-2.3F, 0},    {-1.1F, 0.6F}, {-0.75F, 1},  {-0.3F, 0.55F},
                                      {0.3F, 0.55F}, {0.75F, 1},    {1.1F, 0.6F}, {2.3F, 0}};
    (void)side;
    const tsp_station *at = station_of(place, station);
    float line = place->plan->line->points[wrapped(place, station)].offset;
    float paint = 0.02F * (at->width[0] + at->width[1]);
    float right = paint - at->width[TSP_RIGHT];
    float left = at->width[TSP_LEFT] - paint;
    float along = (float)wrapped(place, station);
    float rubber =
        rubber_at(place, station) * (0.85F + 0.3F * tsp_noise(AT(along / 2.3, 0.5, 0.5), 0, 1));
    unsigned worn =
        tsp_mix_colors(TARMAC, 0x7a7977, 0.4 + tsp_noise(AT(along / 3.7, 0.5, 0.5), 0, 2));
    profile made = {0};
    add_point(&made, tsp_vec3_add_scaled(at->centre, at->left, right - paint), tsp_rgb(PAINT));
    add_point(&made, tsp_vec3_add_scaled(at->centre, at->left, right), tsp_rgb(PAINT));
    add_point(&made, made.points[1], tsp_rgb(worn));
    for (size_t i = 0; i < COUNT_OF(tracks); i++) {
        float offset = clamp(line + tracks[i][0] * place->unit, right, left);
        add_point(&made, tsp_vec3_add_scaled(at->centre, at->left, offset),
                  tsp_rgb(tsp_mix_colors(worn, RUBBER, rubber * tracks[i][1])));
    }
    add_point(&made, tsp_vec3_add_scaled(at->centre, at->left, left), tsp_rgb(worn));
    add_point(&made, made.points[made.count - 1], tsp_rgb(PAINT));
    add_point(&made, tsp_vec3_add_scaled(at->centre, at->left, left + paint), tsp_rgb(PAINT));
    return made;
}

/* Where the embankment meets the land. It ends before it comes nearer to another road than to its
 * own, so it cannot bury that. A bridge has the edge of its deck instead. */
static tsp_vec3 toe_of(const site *place, long station, int side) {
    const tsp_station *at = station_of(place, station);
    tsp_vec3 foot = foot_of(place, station, side);
    if (at->bridge) {
        return AT(foot.x, foot.y - DECK_DEPTH * place->unit, foot.z);
    }
    float step = 1.5F * place->unit;
    tsp_vec3 toe = foot;
    for (int i = 1; i < 40; i++) {
        float width = step * (float)i;
        tsp_vec3 next = tsp_vec3_add_scaled(foot, outwards(at, side), width);
        if (tspi_nearest_barrier(place, next, NO_STATION).clearance < 0.7F * width) {
            break;
        }
        toe = next;
        if (i > 2 && foot.y - tspi_land_at(place, toe).y < 0.4F * width) {
            break;
        }
    }
    toe.y = at_most(tspi_land_at(place, toe).y, foot.y) - 0.1F * place->unit;
    return toe;
}

/* The kerb's plain concrete, mown grass with a dry run-off in it, and the embankment. A car finds
 * one surface on all of the verge, so all of it is drawn as grass. */
static profile verge_profile(site *place, long station, int side) {
    tsp_roadside at = tsp_track_roadside(place->track, station, (tsp_side)side);
    trackside *plan = side_of(place, station, side);
    bool bridge = station_of(place, station)->bridge;
    tsp_color grass = tsp_rgb(wrapped(place, station) & 2 ? 0x5f9c3f : 0x74ad49);
    tsp_vec3 near = tsp_vec3_lerp(at.kerb, at.foot, 0.52F - 0.44F * plan->run_off);
    tsp_vec3 far = tsp_vec3_lerp(at.kerb, at.foot, 0.52F + 0.44F * plan->run_off);
    tsp_vec3 toe = toe_of(place, station, side);
    plan->built = at_least(plan->built, 0.8F * tsp_vec3_distance(at.foot, toe));
    profile made = {0};
    add_point(&made, at.kerb, tsp_rgb(0x8c9552));
    add_point(&made, tsp_vec3_lerp(at.kerb, at.foot, 0.07F), grass);
    add_point(&made, near, grass);
    add_point(&made, near, tsp_rgb(DRY_GRASS));
    add_point(&made, far, tsp_rgb(DRY_GRASS));
    add_point(&made, far, grass);
    add_point(&made, at.foot, grass);
    add_point(&made, at.foot, bridge ? tsp_rgb(CONCRETE) : tspi_land_color(place, at.foot));
    add_point(&made, toe, bridge ? tsp_rgb(CONCRETE) : tspi_land_color(place, toe));
    return made;
}

/* Sweeps a profile from one station to another. The texture is stretched along the road, where a
 * low camera foreshortens it. */
static void sweep(site *place, profile_maker *make, int side, long first, long last) {
    enum {
        MOST = (CHUNK_SPANS + 1) * MAX_PROFILE
    };
    tsp_vec3 positions[MOST];
    tsp_vec3 normals[MOST];
    tsp_uv uvs[MOST];
    tsp_color colors[MOST];
    size_t count = 0;
    profile section = {0};
    for (long i = first; i <= last; i++) {
        const tsp_station *at = station_of(place, i);
        tsp_vec3 along =
            tsp_vec3_sub(station_of(place, i + 1)->centre, station_of(place, i - 1)->centre);
        section = make(place, i, side);
        for (size_t k = 0; k < section.count; k++, count++) {
            size_t which = side == TSP_LEFT ? k : section.count - 1 - k;
            float offset = tsp_vec3_dot(tsp_vec3_sub(section.points[which], at->centre),
                                        outwards(at, TSP_LEFT));
            positions[count] = section.points[which];
            normals[count] = tsp_vec3_normalize(tsp_vec3_cross(along, at->left));
            uvs[count] = (tsp_uv){offset / (3.5F * place->unit), (float)(i - first) / 3};
            colors[count] = section.colors[which];
        }
    }
    tspi_add_grid(place, (tsp_mesh){count, positions, normals, uvs, .colors = colors},
                  section.count);
}

/* A kerb overlaps its neighbours a little, because its stripes would leave cracks at T-junctions.
 */
static tsp_roadside widened_kerb(const site *place, long station, int side) {
    tsp_roadside at = tsp_track_roadside(place->track, station, (tsp_side)side);
    return (tsp_roadside){tsp_vec3_lerp(at.edge, at.kerb, -0.02F),
                          tsp_vec3_lerp(at.edge, at.kerb, 1.02F), at.foot, at.top};
}

/* Kerbs are red and white in bends, and plain concrete elsewhere. */
static void add_kerb(const site *place, long station, int side) {
    tsp_roadside a = widened_kerb(place, station + side, side);
    tsp_roadside b = widened_kerb(place, station + !side, side);
    bool bend = false;
    for (long i = station - 4; i <= station + 4; i++) {
        bend |= fabsf(station_of(place, i)->curvature) * KERBED_RADIUS * place->track->width > 1;
    }
    int stripes = bend ? 2 : 1;
    for (int i = 0; i < stripes; i++) {
        float from = (float)i / (float)stripes;
        float to = (float)(i + 1) / (float)stripes;
        unsigned plain = station % 2 ? 0x8f908d : 0x858683;
        tsp_sketch_polygon(
            tsp_sketch_on(place->builder),
            !bend ? plain
            : i   ? 0xe0352b
                  : PAINT,
            POINTS(tsp_vec3_lerp(a.edge, b.edge, from), tsp_vec3_lerp(a.edge, b.edge, to),
                   tsp_vec3_lerp(a.kerb, b.kerb, to), tsp_vec3_lerp(a.kerb, b.kerb, from)));
    }
}

/* Closes the embankment where it ends, at a bridge or at an end of an open track. */
static void add_abutment(const site *place, long station) {
    tsp_vec3 corners[] = {foot_of(place, station, 0),
                          toe_of(place, station, 0), [4] = toe_of(place, station, 1),
                          foot_of(place, station, 1)};
    for (int i = 0; i < 2; i++) {
        corners[2 + i] = tsp_vec3_add_scaled(corners[1 + 3 * i], AT(0, -1, 0), place->track->width);
        corners[5 * i].y -= 0.05F * place->unit;
    }
    tsp_sketch_prism(tsp_sketch_on(place->builder), CONCRETE,
                     tsp_vec3_scale(station_of(place, station)->forward, 0.05F * place->unit),
                     corners, COUNT_OF(corners));
}

static void add_structure(const site *place, long station) {
    bool ends[] = {station_of(place, station)->bridge, station_of(place, station + 1)->bridge};
    if (ends[0] || ends[1]) {
        tsp_vec3 deck[] = {foot_of(place, station, 1), foot_of(place, station, 0),
                           foot_of(place, station + 1, 0), foot_of(place, station + 1, 1)};
        for (int i = 0; i < 4; i++) {
            deck[i].y -= DECK_DEPTH * place->unit;
        }
        tsp_sketch_polygon(tsp_sketch_on(place->builder), CONCRETE, deck, 4);
    }
    for (int end = 0; end < 2; end++) {
        bool last = !place->track->closed && station + end == end * (place->count - 1);
        if (!ends[end] && (ends[!end] || last)) {
            add_abutment(place, station + end);
        }
    }
}

static tsp_vec3 paint_point(const site *place, double distance, double offset) {
    tsp_dvec3 at = tsp_track_place(place->track, distance, (float)offset).point;
    return AT(at.x, at.y + PAINT_LIFT * place->unit, at.z);
}

static void paint(const site *place, double distance, double length, double right, double width) {
    tsp_sketch_polygon(tsp_sketch_on(place->builder), PAINT,
                       POINTS(paint_point(place, distance, right),
                              paint_point(place, distance + length, right),
                              paint_point(place, distance + length, right + width),
                              paint_point(place, distance, right + width)));
}

/* The boxes of the grid, a chequered line at the start and the finish, and one for each sector. */
static void add_paint(const site *place) {
    const tsp_track *track = place->track;
    const int squares = 24;
    for (int gate = 0; gate < TSP_SECTORS + !track->closed; gate++) {
        double distance = track->length * gate / TSP_SECTORS;
        const float *width =
            station_of(place, (long)track->start + lround(distance / track->spacing))->width;
        double square = (width[0] + width[1]) / (double)squares;
        bool chequered = gate % TSP_SECTORS == 0;
        for (int row = 0; row < (chequered ? 3 : 1); row++) {
            for (int i = row % 2; i < squares; i += 1 + chequered) {
                paint(place, distance + row * square, square, i * square - width[TSP_RIGHT],
                      square);
            }
        }
    }
    double size = 0.11 * track->width;
    for (int box = 0; box < PAINTED_BOXES; box++) {
        tsp_track_spot spot = tsp_track_grid(track, box);
        if (-spot.distance < track->length / 2) {
            paint(place, spot.distance + 2.2 * size, 0.15 * size, spot.offset - size, 2 * size);
            paint(place, spot.distance + size, 1.2 * size, spot.offset - size, 0.1 * size);
            paint(place, spot.distance + size, 1.2 * size, spot.offset + 0.9 * size, 0.1 * size);
        }
    }
}

void tspi_build_road(site *place) {
    long spans = place->count - !place->track->closed;
    add_paint(place);
    tspi_add_part(place, TSP_PLAIN_MATERIAL, false);
    for (long first = 0; first < spans; first += CHUNK_SPANS) {
        long last = first + CHUNK_SPANS < spans ? first + CHUNK_SPANS : spans;
        sweep(place, tarmac_profile, TSP_LEFT, first, last);
        for (long i = 2 * first; i < 2 * last; i++) {
            add_kerb(place, i / 2, (int)(i % 2));
        }
        tspi_add_part(place, place->tarmac, false);
        sweep(place, verge_profile, TSP_LEFT, first, last);
        sweep(place, verge_profile, TSP_RIGHT, first, last);
        tspi_add_part(place, place->grass, false);
        for (long i = first; i < last; i++) {
            add_structure(place, i);
        }
        tspi_add_part(place, TSP_PLAIN_MATERIAL, true);
    }
}
