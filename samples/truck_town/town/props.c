/* Props: rigid bodies for cars to knock over. Each one's origin is at its centre. */
#include "plan.h"

#include <truespin/body.h>
#include <truespin/joint.h>

#define BRICK_LENGTH 0.6F /* m */
#define BRICK_HEIGHT 0.3F /* m, and its thickness too */
#define WALL_ROWS 8
#define WALL_COLUMNS 10

#define PLANKS 16
#define PLANK_WIDTH 5.0F       /* m */
#define PLANK_THICKNESS 0.12F  /* m */
#define BRIDGE_END_SLOPE 0.13F /* rad */

static const struct {
    tsp_shape_kind shape;
    float radius; /* m; half of a box's side along X */
    float height; /* m */
    float mass;   /* kg */
    float restitution;
    float depth; /* m, of a box along Z */
} kinds[PROP_COUNT] = {
    [PROP_CRATE] = {TSP_SHAPE_BOX, 0.5F, 1, 12, 0.1F, 1},
    [PROP_BARREL] = {TSP_SHAPE_CYLINDER, 0.36F, 1.05F, 15, 0.25F, 0},
    [PROP_CONE] = {TSP_SHAPE_HULL, 0.24F, 0.75F, 3, 0.2F, 0},
    [PROP_PIN] = {TSP_SHAPE_CYLINDER, 0.3F, 2.1F, 12, 0.35F, 0},
    [PROP_BALL] = {TSP_SHAPE_SPHERE, 1.1F, 2.2F, 25, 0.6F, 0},
    [PROP_BALE] = {TSP_SHAPE_CYLINDER, 0.75F, 1.2F, 90, 0, 0},
    [PROP_BRICK] = {TSP_SHAPE_BOX, BRICK_HEIGHT / 2, BRICK_HEIGHT, 10, 0, BRICK_LENGTH - 0.01F},
    [PROP_HALF_BRICK] = {TSP_SHAPE_BOX, BRICK_HEIGHT / 2, BRICK_HEIGHT, 5, 0,
                         BRICK_LENGTH / 2 - 0.01F},
    [PROP_PLANK] = {TSP_SHAPE_BOX, 0.48F, PLANK_THICKNESS, 90, 0, PLANK_WIDTH},
};

static tsp_body_id add_body(town *place, prop_kind kind, tsp_vec3 centre, tsp_quat rotation) {
    float r = kinds[kind].radius;
    float h = kinds[kind].height;
    tsp_vec3 pyramid[] = {
        {r, -h / 2, r}, {-r, -h / 2, r}, {r, -h / 2, -r}, {-r, -h / 2, -r}, {0, h / 2, 0}};
    tsp_shape shapes[] = {[TSP_SHAPE_BOX] = tsp_box_shape(AT(2 * r, h, kinds[kind].depth)),
                          [TSP_SHAPE_SPHERE] = tsp_sphere_shape(r),
                          [TSP_SHAPE_CYLINDER] = tsp_cylinder_shape(r, h),
                          [TSP_SHAPE_HULL] = tsp_hull_shape(pyramid, COUNT_OF(pyramid))};
    tsp_body_def def = tsp_default_body_def();
    def.shapes = &shapes[kinds[kind].shape];
    def.shape_count = 1;
    def.position = (tsp_dvec3){centre.x, centre.y, centre.z};
    def.rotation = rotation;
    def.mass = kinds[kind].mass;
    def.linear_damping = kind == PROP_PLANK ? 2 : 0.1F;
    def.angular_damping = 0.4F;
    def.surface.restitution = kinds[kind].restitution;
    def.filter.category = TOWN_CATEGORY;
    def.asleep = true;
    if (place->prop_count == MAX_PROPS) {
        app_fail("the town has more than %d props", MAX_PROPS);
    }
    prop *made = &place->props[place->prop_count++];
    *made = (prop){.kind = kind, .home = def.position, .rotation = rotation};
    tsp_error error;
    app_require(tsp_body_create(place->world, &def, &made->body, &error), &error);
    return made->body;
}

void add_prop(town *place, prop_kind kind, tsp_vec3 foot) {
    add_body(place, kind, AT(foot.x, foot.y + kinds[kind].height / 2, foot.z), tsp_quat_identity());
}

/* Every other row begins and ends with half a brick, so that the joints are staggered. */
void add_brick_wall(town *place, tsp_vec3 foot) {
    for (int row = 0; row < WALL_ROWS; row++) {
        float z = foot.z - WALL_COLUMNS * BRICK_LENGTH / 2;
        for (int i = 0; i < WALL_COLUMNS + row % 2; i++) {
            bool half = row % 2 && i % WALL_COLUMNS == 0;
            float length = half ? BRICK_LENGTH / 2 : BRICK_LENGTH;
            add_prop(place, half ? PROP_HALF_BRICK : PROP_BRICK,
                     AT(foot.x, foot.y + BRICK_HEIGHT * row, z + length / 2));
            z += length;
        }
    }
}

static void add_hinge(const town *place, tsp_body_id a, tsp_vec3 on_a, tsp_body_id b, float on_b) {
    tsp_joint_def def = tsp_default_joint_def();
    def.kind = TSP_JOINT_HINGE;
    def.axis = AT(0, 0, 1);
    def.a = a;
    def.b = b;
    def.anchor_a = on_a;
    def.anchor_b.x = on_b;
    tsp_error error;
    app_require(tsp_joint_create(place->world, &def, NULL, &error), &error);
}

/* The planks are 1 m long, and are laid along an arc that is close to the one they hang in. */
float add_plank_bridge(town *place, tsp_vec3 start) {
    tsp_vec3 hinge = AT(start.x, start.y - PLANK_THICKNESS / 2, start.z);
    tsp_body_id last = TSP_NO_BODY;
    for (int i = 0; i < PLANKS; i++) {
        float slope = BRIDGE_END_SLOPE * (1 - (float)(2 * i + 1) / PLANKS);
        tsp_quat rotation = tsp_quat_about(AT(0, 0, 1), slope);
        tsp_vec3 along = tsp_quat_rotate(rotation, AT(-1, 0, 0));
        tsp_body_id plank =
            add_body(place, PROP_PLANK, tsp_vec3_add_scaled(hinge, along, 0.5F), rotation);
        add_hinge(place, last, i > 0 ? AT(-0.5, 0, 0) : hinge, plank, 0.5F);
        hinge = tsp_vec3_add(hinge, along);
        last = plank;
    }
    add_hinge(place, TSP_NO_BODY, hinge, last, -0.5F);
    return start.x - hinge.x;
}

void town_reset_props(town *place) {
    for (size_t i = 0; i < place->prop_count; i++) {
        const prop *thing = &place->props[i];
        tsp_body_teleport(place->world, thing->body, thing->home, thing->rotation);
        tsp_body_set_velocity(place->world, thing->body, AT(0, 0, 0), AT(0, 0, 0));
    }
}

/* Revolves an outline about Y, and gives its segments the two colours alternately. */
static void sketch_striped_lathe(tsp_sketch s, unsigned first, unsigned second,
                                 const tsp_profile_point *outline, size_t count) {
    for (size_t i = 0; i + 1 < count; i++) {
        tsp_builder_lathe(tsp_sketch_prepare(s, i % 2 ? second : first, AT(0, 0, 0)), outline + i,
                          2, 14);
    }
}

static void sketch_crate(tsp_sketch s) {
    tsp_sketch_box(s, 0xd2a264, AT(0, 0, 0), AT(0.92, 0.92, 0.92));
    for (int side = 0; side < 4; side++) {
        tsp_sketch face = tsp_sketch_moved(s, AT(0, 0, 0), side * QUARTER_TURN);
        tsp_sketch_box(face, 0x9c6c3c, AT(0.44, 0, 0.44), AT(0.12, 1, 0.12));
        tsp_sketch_box(face, 0x9c6c3c, AT(0, 0.44, 0.44), AT(0.76, 0.12, 0.12));
        tsp_sketch_box(face, 0x9c6c3c, AT(0, -0.44, 0.44), AT(0.76, 0.12, 0.12));
        tsp_sketch_beam(face, 0xb07e48, AT(-0.4, -0.4, 0.43), AT(0.4, 0.4, 0.43), 0.11);
    }
}

/* Each plank carries its own length of the hand ropes. */
static void sketch_plank(tsp_sketch s) {
    for (int side = -1; side <= 1; side += 2) {
        double z = side * (PLANK_WIDTH / 2 - 0.06);
        tsp_sketch_box(s, side < 0 ? 0xb98a52 : 0xa87a46, AT(0.245 * side, 0, 0),
                       AT(0.46, PLANK_THICKNESS, PLANK_WIDTH));
        tsp_sketch_beam(s, 0x6b4a35, AT(0, 0, z), AT(0, 1, z), 0.06);
        tsp_sketch_rod(s, 0xe0cfa0, AT(-0.52, 0.95, z), AT(0.52, 0.95, z), 0.035);
    }
}

void sketch_prop(tsp_sketch s, prop_kind kind) {
    static const tsp_profile_point barrel[] = {{0, -0.525F},   {0.36F, -0.525F}, {0.36F, -0.17F},
                                               {0.36F, 0.17F}, {0.36F, 0.525F},  {0, 0.525F}};
    static const tsp_profile_point cone[] = {
        {0.2F, -0.35F}, {0.13F, -0.05F}, {0.085F, 0.15F}, {0.02F, 0.375F}};
    static const tsp_profile_point pin[] = {{0, -1.05F},   {0.2F, -1.05F}, {0.32F, -0.6F},
                                            {0.3F, -0.2F}, {0.15F, 0.3F},  {0.13F, 0.55F},
                                            {0.2F, 0.85F}, {0.13F, 1.01F}, {0, 1.05F}};
    static const tsp_profile_point ball[] = {{0, -1.1F},      {0.48F, -0.99F}, {0.86F, -0.69F},
                                             {1.07F, -0.24F}, {1.07F, 0.24F},  {0.86F, 0.69F},
                                             {0.48F, 0.99F},  {0, 1.1F}};
    switch (kind) {
    case PROP_CRATE:
        sketch_crate(s);
        break;
    case PROP_BARREL:
        sketch_striped_lathe(s, WHITE, 0x2f86c9, barrel, COUNT_OF(barrel));
        break;
    case PROP_CONE:
        tsp_sketch_box(s, 0xf0622a, AT(0, -0.35, 0), AT(0.48, 0.05, 0.48));
        sketch_striped_lathe(s, 0xf0622a, WHITE, cone, COUNT_OF(cone));
        break;
    case PROP_PIN:
        tsp_builder_lathe(tsp_sketch_prepare(s, 0xf8f6f0, AT(0, 0, 0)), pin, COUNT_OF(pin), 14);
        tsp_sketch_rod(s, 0xd6453a, AT(0, 0.32, 0), AT(0, 0.5, 0), 0.155);
        break;
    case PROP_BRICK:
    case PROP_HALF_BRICK:
        tsp_sketch_box(s, kind == PROP_BRICK ? 0xb5523a : 0xa34630, AT(0, 0, 0),
                       AT(BRICK_HEIGHT, BRICK_HEIGHT - 0.03, kinds[kind].depth - 0.02));
        tsp_sketch_box(s, 0xd8d0c0, AT(0, 0, 0),
                       AT(BRICK_HEIGHT - 0.02, BRICK_HEIGHT, kinds[kind].depth + 0.01));
        break;
    case PROP_PLANK:
        sketch_plank(s);
        break;
    case PROP_BALL:
        sketch_striped_lathe(s, WHITE, 0xd6453a, ball, COUNT_OF(ball));
        break;
    default:
        tsp_sketch_cone(s, 0xe0bd5c, AT(0, -0.6, 0), 0.75, 0.75, 1.2, 12);
    }
}
