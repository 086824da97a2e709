/* Builds a track's triangles. Its ground and its drawn mesh share the road, kerbs, verges and
 * barriers, and the mesh adds paint, gantries and land. */
#include "stations.h"

/* In road widths. */
#define BARRIER_HEIGHT 0.11F
#define KERB_HEIGHT 0.002F
#define PAINT_LIFT 0.002F
#define KERBED_RADIUS 16 /* bends tighter than this have striped kerbs */

#define PAINTED_BOXES 16
/* Extra strips across the road, for each rad that it twists in a span. */
#define STRIPS_PER_TWIST 1500
#define MAX_EXTRA_STRIPS 5

static const tsp_color ASPHALT = {0.055F, 0.057F, 0.064F, 1};
static const tsp_color GRASS = {0.10F, 0.24F, 0.05F, 1};
static const tsp_color LAND = {0.08F, 0.19F, 0.04F, 1};
static const tsp_color WHITE = {0.75F, 0.75F, 0.72F, 1};
static const tsp_color RED = {0.6F, 0.04F, 0.03F, 1};
static const tsp_color BLUE = {0.04F, 0.14F, 0.45F, 1};
static const tsp_color CONCRETE = {0.3F, 0.3F, 0.29F, 1};

/* Collects quads. Arrays that are NULL are not written, so a first pass without any only counts. */
typedef struct mesh_builder {
    const tsp_track *track;
    size_t count;
    tsp_vec3 *positions;
    tsp_vec3 *normals;
    tsp_color *colors;
    uint32_t *indices;
    uint8_t *parts;
    bool drawn; /* the mesh is for drawing, not for collision */
} mesh_builder;

/* Adds two triangles. Seen from the front, the corners go anticlockwise, or clockwise if
 * `mirrored`. */
static void add_quad(mesh_builder *builder, tsp_track_part part, tsp_color color, bool mirrored,
                     const tsp_vec3 corners[4]) {
    static const uint32_t split[6] = {0, 1, 2, 0, 2, 3};
    size_t quad = builder->count++;
    for (size_t i = 0; builder->positions && i < 6; i++) {
        builder->positions[4 * quad + split[i]] = corners[mirrored ? 3 - split[i] : split[i]];
        builder->indices[6 * quad + i] = (uint32_t)(4 * quad) + split[i];
        builder->parts[2 * quad + i / 3] = (uint8_t)part;
    }
    for (size_t i = 0; builder->normals && i < 4; i++) {
        const tsp_vec3 *p = &builder->positions[4 * quad];
        tsp_vec3 normal = tsp_vec3_cross(tsp_vec3_sub(p[2], p[0]), tsp_vec3_sub(p[3], p[1]));
        /* Inside a bend a wide embankment folds over, and must still be lit from above. */
        bool folded = part == TSP_TRACK_VERGE && normal.y < 0;
        builder->normals[4 * quad + i] =
            tsp_vec3_normalize(tsp_vec3_scale(normal, folded ? -1 : 1));
        builder->colors[4 * quad + i] = color;
    }
}

#define QUAD(...) ((const tsp_vec3[4]){__VA_ARGS__})

static tsp_vec3 raised(tsp_vec3 point, float height) {
    return tsp_v3(point.x, point.y + height, point.z);
}

static tsp_color shaded(tsp_color color, float factor) {
    return (tsp_color){color.r * factor, color.g * factor, color.b * factor, 1};
}

static float land_height(const tsp_track *track) {
    return track->bounds.low.y - 0.03F * track->width;
}

tsp_roadside tsp_track_roadside(const tsp_track *track, long station, tsp_side side) {
    const tsp_station *at = station_at(track, station);
    int which = side != TSP_LEFT;
    float kerb = at_most(KERB_WIDTH * track->width, at->barrier[which] - at->width[which]);
    tsp_vec3 foot = barrier_foot(at, which);
    return (tsp_roadside){
        across(at, sign_of(which) * at->width[which]),
        raised(across(at, sign_of(which) * (at->width[which] + kerb)), KERB_HEIGHT * kerb * 10),
        foot, raised(foot, BARRIER_HEIGHT * track->width)};
}

/* A tsp_roadside, and where its embankment meets the land or a bridge's underside. */
typedef struct roadside {
    tsp_vec3 edge, kerb, foot, top, toe;
} roadside;

static roadside roadside_at(const mesh_builder *builder, long number, int side) {
    const tsp_track *track = builder->track;
    const tsp_station *at = station_at(track, number);
    tsp_roadside made = tsp_track_roadside(track, number, (tsp_side)side);
    float drop = at->bridge ? 0.04F * track->width : made.foot.y - land_height(track);
    float bank = builder->normals && !at->bridge
                     ? tspi_embankment_width(track, station_index(track, number), side, drop)
                     : 0;
    tsp_vec3 toe = across(at, sign_of(side) * (at->barrier[side] + bank));
    return (roadside){
        made.edge, made.kerb, made.foot, made.top, {toe.x, made.foot.y - drop, toe.z}};
}

/* Adds the kerb, verge, barrier and embankment on one side, from station `index` to the next. */
static void add_roadside(mesh_builder *builder, size_t index, int side, const roadside *a,
                         const roadside *b) {
    const tsp_track *track = builder->track;
    const tsp_station *from = &track->stations[index];
    bool bend = fabsf(from->curvature) * KERBED_RADIUS * track->width > 1;
    tsp_color kerb = !bend ? CONCRETE : index & 1 ? RED : WHITE;
    add_quad(builder, TSP_TRACK_KERB, kerb, side, QUAD(a->edge, b->edge, b->kerb, a->kerb));
    add_quad(builder, TSP_TRACK_VERGE, shaded(GRASS, index & 2 ? 1 : 1.15F), side,
             QUAD(a->kerb, b->kerb, b->foot, a->foot));
    add_quad(builder, TSP_TRACK_BARRIER, index & 4 ? WHITE : BLUE, side,
             QUAD(a->foot, b->foot, b->top, a->top));
    if (builder->drawn) {
        add_quad(builder, TSP_TRACK_BARRIER, CONCRETE, side,
                 QUAD(a->top, b->top, b->foot, a->foot));
        bool deck = from->bridge && station_at(track, (long)index + 1)->bridge;
        add_quad(builder, TSP_TRACK_VERGE, deck ? CONCRETE : LAND, side,
                 QUAD(a->foot, b->foot, b->toe, a->toe));
    }
}

/* The point at a share of the way from the road's right edge to its left. */
static tsp_vec3 on_road(const tsp_station *at, float share) {
    return across(at, lerp(-at->width[TSP_RIGHT], at->width[TSP_LEFT], share));
}

static void add_road(mesh_builder *builder, size_t index) {
    const tsp_station *from = &builder->track->stations[index];
    const tsp_station *to = station_at(builder->track, (long)index + 1);
    /* A twisted quad has a ridge along its diagonal, so cut it into strips to keep the ridge low.
     */
    float twist =
        fabsf(to->left.y - from->left.y) + fabsf(from->curvature * (to->centre.y - from->centre.y));
    int strips = 1 + (int)at_most(twist * STRIPS_PER_TWIST, MAX_EXTRA_STRIPS);
    for (int i = 0; i < strips; i++) {
        float right = (float)i / (float)strips;
        float left = (float)(i + 1) / (float)strips;
        add_quad(
            builder, TSP_TRACK_ROAD, shaded(ASPHALT, index & 2 ? 1 : 1.06F), false,
            QUAD(on_road(from, right), on_road(to, right), on_road(to, left), on_road(from, left)));
    }
}

/* Adds a thin upright wall. The drawn mesh gets both of its faces. */
static void add_wall(mesh_builder *builder, tsp_color color, tsp_vec3 from, tsp_vec3 to,
                     float height) {
    for (int back = 0; back <= builder->drawn; back++) {
        add_quad(builder, TSP_TRACK_BARRIER, color, back,
                 QUAD(from, to, raised(to, height), raised(from, height)));
    }
}

/* A point just above the road, where paint is drawn. */
static tsp_vec3 paint_point(const tsp_track *track, double distance, float offset) {
    return raised(dv_to_float(tsp_track_place(track, distance, offset).point),
                  PAINT_LIFT * track->width);
}

static void add_paint(mesh_builder *builder, double distance, float length, float right,
                      float left) {
    const tsp_track *track = builder->track;
    add_quad(builder, TSP_TRACK_ROAD, WHITE, false,
             QUAD(paint_point(track, distance, right), paint_point(track, distance + length, right),
                  paint_point(track, distance + length, left), paint_point(track, distance, left)));
}

/* Adds a line on the road and a gantry over it. Those of the start and the finish are chequered. */
static void add_gate(mesh_builder *builder, double distance, bool chequered) {
    const tsp_track *track = builder->track;
    const tsp_station *at = &track->stations[span_at(track, distance).from];
    const int squares = 20;
    float square = (at->width[0] + at->width[1]) / (float)squares;
    float tall = 0.55F * track->width;
    tsp_vec3 feet[2] = {paint_point(track, distance, at->barrier[TSP_LEFT]),
                        paint_point(track, distance, -at->barrier[TSP_RIGHT])};
    for (int side = 0; side < 2; side++) {
        add_wall(builder, CONCRETE, feet[side], tsp_vec3_lerp(feet[side], feet[!side], 0.02F),
                 tall);
    }
    for (int i = 0; i < 2 * squares; i++) {
        int row = i / squares;
        float column = (float)(i % squares);
        bool light = chequered && (i + row) % 2;
        if (light || (!chequered && row == 0)) {
            float right = column * square - at->width[TSP_RIGHT];
            add_paint(builder, distance + (float)row * square, square, right, right + square);
        }
        float top = tall + (float)row * 1.5F * square;
        add_wall(builder,
                 light       ? WHITE
                 : chequered ? ASPHALT
                             : RED,
                 raised(tsp_vec3_lerp(feet[0], feet[1], column / (float)squares), top),
                 raised(tsp_vec3_lerp(feet[0], feet[1], (column + 1) / (float)squares), top),
                 1.5F * square);
    }
}

/* Adds the gates, the marks of the grid, and the land. */
static void add_scenery(mesh_builder *builder) {
    const tsp_track *track = builder->track;
    for (int gate = 0; gate < TSP_SECTORS + !track->closed; gate++) {
        add_gate(builder, track->length * gate / TSP_SECTORS, gate % TSP_SECTORS == 0);
    }
    float unit = 0.1F * track->width;
    for (int box = 0; box < PAINTED_BOXES; box++) {
        tsp_track_spot spot = tsp_track_grid(track, box);
        if (-spot.distance < track->length / 2) {
            add_paint(builder, spot.distance + 2 * unit, 0.15F * unit, spot.offset - unit,
                      spot.offset + unit);
        }
    }
    tsp_vec3 middle = tsp_bounds_centre(track->bounds);
    float reach = tsp_vec3_length(tsp_bounds_size(track->bounds)) + 200 * track->width;
    float y = land_height(track);
    add_quad(builder, TSP_TRACK_VERGE, LAND, false,
             QUAD({middle.x - reach, y, middle.z - reach}, {middle.x - reach, y, middle.z + reach},
                  {middle.x + reach, y, middle.z + reach},
                  {middle.x + reach, y, middle.z - reach}));
}

/* Adds each triangle of the user's ground, as a quad with two corners in one place. */
static void add_own_ground(mesh_builder *builder) {
    const tsp_track_ground *ground = &builder->track->def.ground;
    const tsp_vec3 *at = ground->mesh.vertices;
    for (size_t i = 0; i < ground->mesh.triangle_count; i++) {
        const uint32_t *corners = &ground->mesh.indices[3 * i];
        if (ground->surface_of[i] != TSP_HOLE) {
            float grip = at_most(ground->surfaces[ground->surface_of[i]].grip, 1);
            add_quad(builder, TSP_TRACK_ROAD, shaded(WHITE, 1 - 0.75F * grip), false,
                     QUAD(at[corners[0]], at[corners[1]], at[corners[2]], at[corners[2]]));
        }
    }
}

static void add_track(mesh_builder *builder) {
    const tsp_track *track = builder->track;
    if (has_own_ground(&track->def)) {
        add_own_ground(builder);
        return;
    }
    roadside to[2] = {roadside_at(builder, 0, TSP_LEFT), roadside_at(builder, 0, TSP_RIGHT)};
    for (size_t i = 0; i < span_count(track); i++) {
        const roadside from[2] = {to[0], to[1]};
        add_road(builder, i);
        for (int side = 0; side < 2; side++) {
            to[side] = roadside_at(builder, (long)i + 1, side);
            add_roadside(builder, i, side, &from[side], &to[side]);
        }
        if (builder->drawn &&
            (track->stations[i].bridge || station_at(track, (long)i + 1)->bridge)) {
            add_quad(builder, TSP_TRACK_BARRIER, CONCRETE, false,
                     QUAD(from[0].toe, to[0].toe, to[1].toe, from[1].toe));
        }
    }
    for (int end = 0; end < 2 && !track->closed; end++) {
        roadside left = roadside_at(builder, end * (long)span_count(track), TSP_LEFT);
        roadside right = roadside_at(builder, end * (long)span_count(track), TSP_RIGHT);
        add_wall(builder, RED, left.foot, right.foot, 2 * BARRIER_HEIGHT * track->width);
        if (builder->drawn) {
            add_quad(builder, TSP_TRACK_VERGE, LAND, end,
                     QUAD(left.foot, left.toe, right.toe, right.foot));
        }
    }
    if (builder->drawn) {
        add_scenery(builder);
    }
}

/* Builds the triangles. All arrays are in one allocation, which begins at `positions`. */
static tsp_result build_mesh(const tsp_track *track, bool drawn, mesh_builder *builder,
                             tsp_error *error) {
    *builder = (mesh_builder){.track = track, .drawn = drawn};
    add_track(builder);
    size_t corners = 4 * builder->count;
    size_t shown = drawn ? corners : 0;
    tsp_vec3 *memory =
        tsp_allocate_raw(&track->def.host, 1,
                         (corners + shown) * sizeof(tsp_vec3) + shown * sizeof(tsp_color) +
                             builder->count * (6 * sizeof(uint32_t) + 2));
    if (!memory) {
        return FAIL_NO_MEMORY(error);
    }
    builder->positions = memory;
    builder->normals = drawn ? memory + corners : NULL;
    builder->colors = (tsp_color *)(memory + corners + shown);
    builder->indices = (uint32_t *)(builder->colors + shown);
    builder->parts = (uint8_t *)(builder->indices + 6 * builder->count);
    builder->count = 0;
    add_track(builder);
    return TSP_OK;
}

tsp_result tsp_track_add_ground(const tsp_track *track, tsp_world *world, tsp_body_id *ground,
                                tsp_error *error) {
    tsp_track_ground made = track->def.ground;
    mesh_builder builder = {0};
    if (!has_own_ground(&track->def)) {
        TRY(build_mesh(track, false, &builder, error));
        made = (tsp_track_ground){
            {builder.positions, 4 * builder.count, builder.indices, 2 * builder.count},
            track->def.surfaces,
            TSP_TRACK_PART_COUNT,
            builder.parts};
    }
    tsp_ground_def def = tsp_default_ground_def();
    def.kind = TSP_GROUND_MESH;
    def.mesh = made.mesh;
    def.surfaces = made.surfaces;
    def.surface_count = made.surface_count;
    def.surface_of = made.surface_of;
    tsp_result result = tsp_ground_create(world, &def, ground, error);
    tsp_release(&track->def.host, builder.positions);
    return result;
}

tsp_result tsp_track_mesh(tsp_track *track, tsp_mesh *mesh, tsp_error *error) {
    track_store *store = (track_store *)track;
    if (!store->mesh_memory) {
        mesh_builder builder;
        TRY(build_mesh(track, true, &builder, error));
        store->mesh_memory = builder.positions;
        store->mesh = (tsp_mesh){.vertex_count = 4 * builder.count,
                                 .positions = builder.positions,
                                 .normals = builder.normals,
                                 .colors = builder.colors,
                                 .triangle_count = 2 * builder.count,
                                 .indices = builder.indices};
    }
    *mesh = store->mesh;
    return TSP_OK;
}
