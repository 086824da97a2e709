/* A wheel's three nodes. Each has one freedom, so blending cannot pull a wheel off its car. */
#include "fleet.h"

#include <truespin/node.h>

#include "base/report.h"

#include <stdio.h>

enum {
    SUSPENSION,
    HUB,
    SPINNING,
    NODES
};

/* The sine and cosine of half an angle, from those of the angle. */
static void halve(float sine, float cosine, float half[2]) {
    half[1] = sqrtf((1 + cosine) / 2);
    half[0] = sine / (2 * half[1]);
}

static void sample_wheel(const tsp_vehicle *vehicle, int i, tsp_sample samples[NODES]) {
    const tsp_sample still = {.pose = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}};
    tsp_sample *suspension = &samples[SUSPENSION];
    tsp_sample *hub = &samples[HUB];
    tsp_sample *wheel = &samples[SPINNING];
    *suspension = *hub = *wheel = still;

    suspension->pose.position =
        tsp_vec3_add(dv_to_float(WHEEL3(i, is.hub)), vehicle->centre_of_mass);
    suspension->pose.position.y += WHEEL(i, state.travel);
    suspension->velocity.y = WHEEL(i, state.travel_rate);
    suspension->known = TSP_KNOWN_VELOCITY;

    float steer[2];
    float camber[2];
    halve(WHEEL(i, state.steer_sine), WHEEL(i, state.steer_cosine), steer);
    halve(WHEEL(i, is.camber_sine), WHEEL(i, is.camber_cosine), camber);
    hub->pose.rotation = (tsp_quat){steer[0] * camber[0], steer[0] * camber[1],
                                    steer[1] * camber[0], steer[1] * camber[1]};
    hub->angular_velocity.y = WHEEL(i, state.steer_rate);
    hub->axle = tsp_v3(WHEEL(i, is.camber_sine), WHEEL(i, is.camber_cosine), 0);
    hub->known = TSP_KNOWN_ANGULAR_VELOCITY | TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;

    float half = WHEEL(i, state.angle) / 2;
    wheel->pose.rotation = (tsp_quat){sinf(half), 0, 0, cosf(half)};
    wheel->angular_velocity.x = WHEEL(i, state.omega);
    wheel->axle.x = 1;
    wheel->turned = WHEEL(i, turned);
    wheel->known = TSP_KNOWN_ANGULAR_VELOCITY | TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;
}

tsp_pose tspi_wheel_pose(const tsp_vehicle *vehicle, int wheel) {
    tsp_sample samples[NODES];
    sample_wheel(vehicle, wheel, samples);
    return tsp_pose_make(samples[SUSPENSION].pose.position,
                         tsp_quat_mul(samples[HUB].pose.rotation, samples[SPINNING].pose.rotation));
}

static void list_nodes(const tsp_wheel_nodes *nodes, tsp_node_id ids[NODES]) {
    ids[SUSPENSION] = nodes->suspension;
    ids[HUB] = nodes->hub;
    ids[SPINNING] = nodes->wheel;
}

/* How far a hub has steered since it was last written. */
static float take_steering(const tsp_vehicle *vehicle, int i) {
    float before = vehicle->drawn[i].steer;
    if (WHEEL(i, is.steer) != 0) {
        vehicle->drawn[i].steer = atan2f(WHEEL(i, state.steer_sine), WHEEL(i, state.steer_cosine));
    }
    return vehicle->drawn[i].steer - before;
}

void tspi_write_wheel_nodes(const tsp_vehicle *vehicle) {
    tsp_node_id ids[TSP_MAX_WHEELS * NODES];
    tsp_sample samples[TSP_MAX_WHEELS * NODES];
    int count = wheel_count_of(vehicle);
    for (int i = 0; i < count; i++) {
        list_nodes(&vehicle->drawn[i].nodes, &ids[i * NODES]);
        sample_wheel(vehicle, i, &samples[i * NODES]);
        samples[i * NODES + HUB].turned = take_steering(vehicle, i);
    }
    if (tsp_scene_set_samples(vehicle->fleet->scene, ids, samples, (size_t)count * NODES) !=
        TSP_OK) {
        /* The user has destroyed a node, as for a wheel that comes off. The others go on. */
        for (int i = 0; i < count * NODES; i++) {
            tsp_node_set_sample(vehicle->fleet->scene, ids[i], &samples[i]);
        }
    }
}

tsp_result tspi_cut_wheel_nodes(const tsp_vehicle *vehicle) {
    tsp_scene *scene = vehicle->fleet->scene;
    for (int i = 0; scene && i < wheel_count_of(vehicle); i++) {
        tsp_node_id ids[NODES];
        tsp_sample samples[NODES];
        list_nodes(&vehicle->drawn[i].nodes, ids);
        sample_wheel(vehicle, i, samples);
        take_steering(vehicle, i);
        samples[SPINNING].known &= ~(uint32_t)TSP_KNOWN_TURNED;
        for (int k = 0; k < NODES; k++) {
            if (tsp_node_teleport_sample(scene, ids[k], &samples[k]) == TSP_NO_MEMORY) {
                return TSP_NO_MEMORY;
            }
        }
    }
    return TSP_OK;
}

static tsp_result make_node(tsp_scene *scene, tsp_node_id parent, const char *prefix,
                            const char *kind, int wheel, tsp_node_id *node) {
    char name[40];
    snprintf(name, sizeof name, "%s%s%d", prefix, kind, wheel);
    TRY(tsp_node_create(scene, parent, tsp_pose_identity(), node));
    return tsp_node_set_name(scene, *node, name);
}

tsp_result tspi_make_wheel_nodes(tsp_vehicle *vehicle, const char *prefix) {
    tsp_scene *scene = vehicle->fleet->scene;
    if (!scene) {
        return TSP_OK;
    }
    char name[40];
    tsp_node_id chassis = tsp_vehicle_node(vehicle);
    /* With its centre of mass off its origin, a body is two nodes, and the upper one moves. */
    tsp_node_id mover = tsp_node_parent(scene, chassis);
    snprintf(name, sizeof name, "%sorigin", prefix);
    TRY(tsp_node_set_name(scene, chassis, name));
    snprintf(name, sizeof name, "%schassis", prefix);
    TRY(tsp_node_set_name(scene, tsp_node_exists(scene, mover) ? mover : chassis, name));
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        tsp_wheel_nodes *nodes = &vehicle->drawn[i].nodes;
        TRY(make_node(scene, chassis, prefix, "suspension", i, &nodes->suspension));
        TRY(make_node(scene, nodes->suspension, prefix, "hub", i, &nodes->hub));
        TRY(make_node(scene, nodes->hub, prefix, "wheel", i, &nodes->wheel));
    }
    /* This also makes the scene get what teleports need, so that a respawn cannot lack it. */
    return tspi_cut_wheel_nodes(vehicle);
}
