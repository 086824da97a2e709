/* Simulates spring bones, for one skeleton in each SIMD lane.
 *
 * Each bone is a unit direction with inertia. Its strain is the difference between that direction
 * and the posed one, and springs couple it to the strains of both its neighbours. Because the
 * coupling acts both ways, the chain never gains energy. If each bone only followed its parent, a
 * vibration would double at every joint.
 *
 * A frame is split into equal substeps of a leapfrog (kick-drift-kick) integrator. The inputs,
 * which are the root, the pose and the colliders, are known only at frames, so between frames they
 * follow the parabola through the last three. Both are accurate to second order, so the result
 * hardly depends on the frame rate.
 *
 * Vectors use the axes of the centre node, or of the world. Positions are relative to the chain's
 * root, and velocities to its mean velocity over the frame, so neither distance nor speed costs
 * precision. */
#include "chain.h"

#define LONGEST_FRAME 0.25F /* s; a longer one is treated as a teleport */
#define COLLISION_PASSES 16

/* An input's value at the last frame, and its mean rate over that frame. */
typedef struct input_track {
    lanes3 value, rate;
} input_track;

typedef struct root_state {
    affine frame; /* the chain's frame */
    lanes3 velocity;
    /* The last frame's length; 0 before the first frame, and NO_RATES if its rates are unknown. */
    lanes seconds;
} root_state;

#define NO_RATES (-1.0F)

/* The state of one bone. The bead is the point at its far end. */
typedef struct bead {
    input_track posed; /* the direction that the pose gives the bone */
    lanes3 direction;
    lanes3 strain; /* the direction minus the posed direction */
    /* The direction's rate + damping · strain, whose equation has no damping term. */
    lanes3 momentum;
    lanes length;
} bead;

typedef struct collider_state {
    input_track start, axis;
} collider_state;

_Static_assert(sizeof(root_state) == ROOT_FLOATS * sizeof(lanes) &&
                   sizeof(bead) == BEAD_FLOATS * sizeof(lanes) &&
                   sizeof(collider_state) == COLLIDER_FLOATS * sizeof(lanes),
               "a spring must have room for its state");

typedef struct collider {
    collider_state state;
    lanes3 start_curvature, axis_curvature;
    lanes3 start, axis; /* at this substep */
    lanes radius;       /* including the bead's radius; −∞ once its node is destroyed */
} collider;

/* A tsp_spring_settings in each lane. */
typedef struct settings_lanes {
    lanes3 gravity;
    lanes stiffness, damping, drag, radius, spare;
} settings_lanes;

/* Everything that is needed to simulate one frame of a chain. */
typedef struct spring_sim {
    const spring_layout *layout;
    settings_lanes settings;
    float seconds;
    lane_mask starting;   /* the lanes that start from rest in this frame */
    lane_mask teleported; /* the lanes that were teleported in this frame */
    lane_mask settling;
    lanes per_span; /* 1 ÷ the length of the last two frames, or 0 if the earlier has no rates */
    lanes gain;     /* 1/m: converts the root's acceleration to that of the directions */
    root_state root;
    lanes3 root_curvature;
    bead beads[TSP_MAX_CHAIN];
    lanes3 pose_curvatures[TSP_MAX_CHAIN];
    collider colliders[TSP_MAX_SPRING_COLLIDERS];
} spring_sim;

LANES_INLINE bool node_jumped(const pose_batch *batch, tsp_node_id node) {
    return tsp_node_jumped_in_frame(batch->drawn->scene, node);
}

/* Advances an input to this frame's value, and returns half its acceleration. */
LANES_INLINE lanes3 advance_track(input_track *t, const spring_sim *s, lanes3 value,
                                  lane_mask jumped) {
    lanes3 rate = t->rate;
    if (s->seconds > 0) {
        rate = l3_scale(l3_sub(value, t->value), splat(1 / s->seconds));
    }
    lanes3 half_acceleration = l3_keep(~jumped, l3_scale(l3_sub(rate, t->rate), s->per_span));
    *t = (input_track){value, l3_keep(~jumped, rate)};
    return half_acceleration;
}

/* Evaluates an input's parabola at a time that is `gone` seconds into the frame and `left` seconds
 * before its end. */
LANES_INLINE lanes3 track_at(const input_track *t, lanes3 half_acceleration, float gone,
                             float left) {
    return l3_add_scaled(t->value, l3_add_scaled(t->rate, half_acceleration, splat(gone)),
                         splat(-left));
}

/* In teleported lanes, rotates the whole state as the chain's frame has rotated since the last
 * frame. */
static void rotate_teleported(spring_sim *s, const affine *frame) {
    inverse_affine back = affine_invert(&s->root.frame);
    affine turn = affine_identity();
    turn = inverse_frame(&back, &turn);
    turn = affine_mul(frame, &turn);
    lanes3 *velocity = &s->root.velocity;
    *velocity = l3_choose(s->teleported, affine_direction(&turn, *velocity), *velocity);
    for (int i = 0; i < s->layout->chain.turning; i++) {
        bead *b = &s->beads[i];
        lanes3 *parts[] = {&b->posed.value, &b->posed.rate, &b->direction, &b->strain,
                           &b->momentum};
        for (size_t k = 0; k < COUNT_OF(parts); k++) {
            *parts[k] = l3_choose(s->teleported, affine_direction(&turn, *parts[k]), *parts[k]);
        }
    }
}

/* Reads this frame's posed directions and bone lengths from the chain's points. */
static void read_pose(spring_sim *s, const affine *frame, const lanes3 *points) {
    int count = s->layout->chain.turning;
    lanes total = splat(0);
    for (int i = 0; i < count; i++) {
        bead *b = &s->beads[i];
        lanes3 bone = affine_direction(frame, l3_sub(points[i + 1], points[i]));
        b->length = lanes_sqrt(l3_square(bone));
        b->length = keep(b->length > 1e-12F, b->length);
        total += b->length;
        lanes3 posed = l3_scale(bone, reciprocal(b->length));
        s->pose_curvatures[i] = advance_track(&b->posed, s, posed, s->starting);
        if (mask_bits(s->starting)) {
            b->direction = l3_choose(s->starting, posed, b->direction);
            b->strain = l3_keep(~s->starting, b->strain);
            b->momentum = l3_keep(~s->starting, b->momentum);
        }
    }
    /* This is the response of a rigid rod of equal point masses that pivots at one end. */
    s->gain = 3 * (float)count / (2 * (float)count + 1) * reciprocal(total);
}

/* Reads the root's motion in this frame. A change of its velocity acts on the bones only if the old
 * and new velocities are both known. */
static void read_root(spring_sim *s, const affine *frame) {
    root_state *root = &s->root;
    lane_mask jumped = s->starting | s->teleported;
    lane_mask smooth = s->per_span > 0;
    input_track path = {root->frame.origin, root->velocity};
    s->root_curvature = advance_track(&path, s, frame->origin, jumped);
    lanes3 change = l3_keep(smooth, l3_scale(l3_sub(path.rate, root->velocity), s->gain));
    for (int i = 0; i < s->layout->chain.turning; i++) {
        s->beads[i].momentum = l3_sub(s->beads[i].momentum, change);
    }
    root->frame = *frame;
    root->velocity = l3_choose(s->teleported, root->velocity, path.rate);
    root->seconds = s->seconds > 0 ? splat(s->seconds) : root->seconds;
    root->seconds = choose(jumped | s->settling, splat(NO_RATES), root->seconds);
}

/* Reads one collider's place in this frame. `skeleton` is the skeleton's frame, and `root` is the
 * chain's root in it. */
static void read_collider(spring_sim *s, pose_batch *batch, int index, const affine *skeleton,
                          lanes3 root) {
    const tsp_anchor *anchors[LANES];
    const float *sizes[LANES];
    unsigned cut = 0;
    FOR_LANES(lane) {
        const tsp_spring_collider *def =
            &((spring_modifier *)batch->modifiers[lane])->colliders[index];
        anchors[lane] = &def->anchor;
        sizes[lane] = (const float *)&def->axis;
        cut |= (unsigned)node_jumped(batch, def->anchor.node) << lane;
    }
    lanes_quat size; /* the axis and the radius */
    gather(sizes, 0, &size, sizeof size);
    affine frame;
    lane_mask there = resolve_anchors(batch, anchors, &frame);
    lanes3 start = affine_direction(skeleton, l3_sub(frame.origin, root));
    frame = affine_mul(skeleton, &frame);
    lanes3 axis = L3_ZERO;
    if (s->layout->collider_shapes[index] == TSP_SPRING_CAPSULE) {
        axis = affine_direction(&frame, size.v);
    } else if (s->layout->collider_shapes[index] == TSP_SPRING_PLANE) {
        /* A normal goes through the inverse transpose. */
        inverse_affine inverse = affine_invert(&frame);
        affine normals = {{inverse.rows[0], inverse.rows[1], inverse.rows[2]}, L3_ZERO};
        axis = l3_normalize(affine_direction(&normals, size.v));
    }
    collider *c = &s->colliders[index];
    lane_mask jumped = s->starting | s->teleported | mask_from_bits(cut);
    c->start_curvature = advance_track(&c->state.start, s, start, jumped);
    c->axis_curvature = advance_track(&c->state.axis, s, axis, jumped);
    c->radius = choose(there, size.w + s->settings.radius, splat(-INFINITY));
}

/* How deep a point is in a collider. `normal` gets the direction out, which may not be of unit
 * length. */
LANES_INLINE lanes depth_in(const collider *c, bool plane, lanes3 point, lanes3 *normal) {
    lanes3 away = l3_sub(point, c->start);
    if (plane) {
        *normal = c->axis;
        return c->radius - l3_dot(away, c->axis);
    }
    lanes along = lanes_clamp(l3_dot(away, c->axis) / l3_square(c->axis), 0, 1);
    *normal = l3_add_scaled(away, c->axis, -along);
    return c->radius - lanes_sqrt(l3_square(*normal));
}

/* Turns a bone's direction until its bead is outside the tangent plane of each collider that it
 * penetrates. The margin doubles with each pass, so that a bead wedged between two colliders gets
 * out of both. */
static lanes3 collide(const spring_sim *s, lanes3 head, lanes3 direction, lanes length) {
    float margin = 1e-5F;
    bool touched = true;
    for (int pass = 0; touched && pass < COLLISION_PASSES; pass++, margin *= 2) {
        touched = false;
        for (int i = 0; i < s->layout->collider_count; i++) {
            bool plane = s->layout->collider_shapes[i] == TSP_SPRING_PLANE;
            lanes3 point = l3_add_scaled(head, direction, length);
            lanes3 normal;
            lanes depth = depth_in(&s->colliders[i], plane, point, &normal);
            lane_mask inside = (depth > 0) & (length > 0);
            if (!mask_bits(inside)) {
                continue;
            }
            touched = true;
            normal = l3_normalize(normal);
            normal = l3_choose(l3_square(normal) > 0, normal, any_perpendicular(direction));
            lanes3 side = l3_normalize(perpendicular_part(direction, normal));
            side = l3_choose(l3_square(side) > 0, side, any_perpendicular(normal));
            lanes height = lanes_clamp(l3_dot(direction, normal) + depth / length + margin, -1, 1);
            lanes3 clear =
                l3_add_scaled(l3_scale(normal, height), side, lanes_sqrt(1 - height * height));
            direction = l3_choose(inside, clear, direction);
        }
    }
    return direction;
}

/* The constants of a substep. Damping and drag use the trapezoidal rule. */
typedef struct substep {
    lanes h;         /* its length; 0 in lanes that start from rest */
    lanes3 push;     /* gravity, and the drag from the root's motion */
    lanes coupling;  /* the stiffness between two bones */
    lanes drift;     /* converts momentum to the distance moved */
    lanes per_moved; /* converts that distance back, minus what drag takes */
} substep;

/* The leapfrog kick: adds the impulse of `steps` substeps of external and spring forces to each
 * bone. */
static void kick(spring_sim *s, const substep *step, float steps) {
    int last = s->layout->chain.turning - 1;
    lanes3 push = l3_scale(step->push, step->h * steps);
    lanes coupling = step->coupling * step->h * steps;
    lanes3 inner = s->beads[0].strain;
    for (int i = 0; i <= last; i++) {
        bead *b = &s->beads[i];
        lanes3 outer = i < last ? l3_sub(b[1].strain, b->strain) : L3_ZERO;
        b->momentum = l3_add_scaled(l3_add(b->momentum, push), l3_sub(outer, inner), coupling);
        inner = outer;
    }
}

/* Projects `loose` back onto the unit sphere by moving it along `last`, the previous direction.
 * Normalising it instead would lose energy in proportion to the substep, and so depend on the frame
 * rate. */
LANES_INLINE lanes3 project_to_sphere(lanes3 loose, lanes3 last) {
    lanes3 aside = l3_add_scaled(loose, last, -l3_dot(loose, last));
    lanes along = lanes_sqrt(lanes_max(1 - l3_square(aside), splat(0)));
    return l3_normalize(l3_add_scaled(aside, last, along));
}

/* The leapfrog drift: moves each bone through one substep, and resolves its collisions. `gone` and
 * `left` are the seconds of the frame before and after the substep's end. */
static void drift(spring_sim *s, const substep *step, float gone, float left) {
    for (int i = 0; i < s->layout->collider_count; i++) {
        collider *c = &s->colliders[i];
        c->start = track_at(&c->state.start, c->start_curvature, gone, left);
        c->axis = track_at(&c->state.axis, c->axis_curvature, gone, left);
    }
    lanes3 root_offset = l3_scale(s->root_curvature, s->gain * step->h * ((gone - left) - step->h));
    lanes3 head = L3_ZERO;
    for (int i = 0; i < s->layout->chain.turning; i++) {
        bead *b = &s->beads[i];
        lanes3 posed = track_at(&b->posed, s->pose_curvatures[i], gone, left);
        lanes3 start = l3_sub(b->direction, root_offset);
        lanes3 damped = l3_scale(l3_add(b->strain, l3_sub(start, posed)), s->settings.damping / 2);
        lanes3 end = l3_add_scaled(start, l3_sub(b->momentum, damped), step->drift);
        /* A bone of zero length is not constrained, so that it passes the strain on. */
        end = l3_choose(b->length > 0, project_to_sphere(end, b->direction), end);
        b->direction = end;
        if (s->layout->collider_count > 0) {
            b->direction = collide(s, head, end, b->length);
            head = l3_add_scaled(head, b->direction, b->length);
            /* Being pushed out of a collider after a teleport adds no velocity. */
            end = l3_choose(s->teleported, end, b->direction);
        }
        b->strain = l3_sub(b->direction, posed);
        b->momentum = l3_choose(
            step->h > 0, l3_add_scaled(damped, l3_sub(end, start), step->per_moved), b->momentum);
    }
}

/* Advances the chain through one frame, in equal leapfrog substeps. */
static void simulate(spring_sim *s) {
    const settings_lanes *settings = &s->settings;
    int steps = (int)(s->seconds * s->layout->step_rate + 0.999F);
    steps = steps < 1 ? 1 : steps;
    float each = s->seconds / (float)steps;
    substep step = {
        .h = keep(~s->starting, splat(each)),
        .push =
            l3_scale(l3_add_scaled(settings->gravity, s->root.velocity, -settings->drag), s->gain),
        .coupling = settings->stiffness * s->layout->coupling};
    step.drift = step.h / (1 + step.h * (settings->damping + settings->drag) / 2);
    step.per_moved = reciprocal(step.drift) - settings->drag;
    kick(s, &step, 0.5F);
    for (int done = 1; done <= steps; done++) {
        drift(s, &step, each * (float)done, each * (float)(steps - done));
        kick(s, &step, done < steps ? 1 : 0.5F);
    }
}

/* Rounds tiny values to zero, before they decay into slow subnormal numbers. */
LANES_INLINE lanes3 flush_tiny(lanes3 v) {
    lanes3 grain = l3_splat(1e-10F, 1e-10F, 1e-10F);
    return l3_sub(l3_add(v, grain), grain);
}

/* Where a collider's floats start in the spring's saved state. */
static int collider_offset(const spring_sim *s, int index) {
    return ROOT_FLOATS + s->layout->chain.turning * BEAD_FLOATS + index * COLLIDER_FLOATS;
}

/* Sets the frame's length and which lanes were teleported, and returns how far the scene's origin
 * has moved.
 *
 * A node that is teleported without rates rests until the next tick, and then starts at full speed.
 * That must not jerk the chain either, so the root's acceleration is ignored until a frame of that
 * tick has been drawn. */
static lanes3 read_scene(spring_sim *s, const pose_batch *batch) {
    const drawn_scene *drawn = batch->drawn;
    /* A frame that is too short to divide by counts as zero. */
    s->seconds = drawn->seconds < 1e-7            ? 0
                 : drawn->seconds < LONGEST_FRAME ? (float)drawn->seconds
                                                  : LONGEST_FRAME;
    lanes3 shifts = L3_ZERO;
    unsigned cut = 0;
    unsigned settling = 0;
    FOR_LANES(lane) {
        const spring_modifier *spring = (const spring_modifier *)batch->modifiers[lane];
        bool jumped = drawn->seconds > LONGEST_FRAME ||
                      node_jumped(batch, batch->skeletons[lane]->node) ||
                      (s->layout->centred && node_jumped(batch, spring->base.target.node));
        cut |= (unsigned)jumped << lane;
        settling |= (unsigned)(spring->settling > 0) << lane;
        /* A skeleton without a node moves with the origin. */
        tsp_vec3 shift = origin_shift(spring->origin, drawn->origin);
        if (!is_zero(shift) && batch->skeletons[lane]->node.index != 0) {
            shifts = l3_choose(mask_from_bits(1U << lane), l3_of(shift), shifts);
        }
    }
    for (int lane = 0; lane < batch->count; lane++) {
        spring_modifier *spring = (spring_modifier *)batch->modifiers[lane];
        bool waiting = spring->settling > 0 && spring->tick == drawn->tick;
        spring->settling = cut >> lane & 1 ? LONGEST_FRAME
                           : waiting       ? spring->settling - s->seconds
                                           : 0;
        spring->tick = drawn->tick;
        spring->origin = drawn->origin;
    }
    s->teleported = mask_from_bits(cut);
    s->settling = mask_from_bits(settling);
    return s->layout->centred ? L3_ZERO : shifts;
}

/* Gathers each lane's settings and saved state. */
static void load_state(spring_sim *s, const pose_batch *batch) {
    const float *settings[LANES];
    const float *state[LANES];
    FOR_LANES(lane) {
        const spring_modifier *spring = (const spring_modifier *)batch->modifiers[lane];
        settings[lane] = (const float *)&spring->settings;
        state[lane] = spring->state;
    }
    gather(settings, 0, &s->settings, sizeof s->settings);
    gather(state, 0, &s->root, sizeof s->root);
    for (int i = 0; i < s->layout->chain.turning; i++) {
        gather(state, ROOT_FLOATS + i * BEAD_FLOATS, &s->beads[i], sizeof(bead));
    }
    for (int i = 0; i < s->layout->collider_count; i++) {
        gather(state, collider_offset(s, i), &s->colliders[i].state, sizeof(collider_state));
    }
    s->root.frame.origin = l3_sub(s->root.frame.origin, read_scene(s, batch));
    s->starting = s->root.seconds == 0;
    s->teleported &= ~s->starting;
    s->per_span = keep(~s->teleported & (s->root.seconds > 0), 1 / (s->root.seconds + s->seconds));
}

/* Stores each lane's state. Lanes that are not `running`, or whose numbers have overflowed, will
 * start from rest next time. */
static void save_state(spring_sim *s, const pose_batch *batch, lane_mask running) {
    float *state[LANES];
    FOR_LANES(lane) {
        state[lane] = ((spring_modifier *)batch->modifiers[lane])->state;
    }
    for (int i = 0; i < s->layout->chain.turning; i++) {
        bead *b = &s->beads[i];
        b->direction = flush_tiny(b->direction);
        b->strain = flush_tiny(b->strain);
        b->momentum = flush_tiny(b->momentum);
        running &= l3_square(b->momentum) < INFINITY;
        scatter(state, ROOT_FLOATS + i * BEAD_FLOATS, b, sizeof *b);
    }
    for (int i = 0; i < s->layout->collider_count; i++) {
        scatter(state, collider_offset(s, i), &s->colliders[i].state, sizeof(collider_state));
    }
    s->root.seconds = keep(running, s->root.seconds);
    scatter(state, 0, &s->root, sizeof s->root);
}

/* Returns the skeleton's frame relative to the centre node, and rotates gravity into the centre's
 * axes. Where that node is gone, zeroes `weight`. */
static affine from_centre(spring_sim *s, pose_batch *batch, lanes *weight) {
    if (!s->layout->centred) {
        return batch->world;
    }
    affine centre;
    *weight = keep(resolve_targets(batch, &centre), *weight);
    inverse_affine inverse = affine_invert(&centre);
    s->settings.gravity =
        inverse_direction(&inverse, inverse_direction(&batch->from_world, s->settings.gravity));
    affine skeleton = affine_identity();
    return inverse_frame(&inverse, &skeleton);
}

void run_spring(pose_batch *batch, lanes weight) {
    if (!mask_bits(weight > 0)) {
        FOR_LANES(lane) {
            spring_restart((spring_modifier *)batch->modifiers[lane]);
        }
        return;
    }
    spring_sim s;
    s.layout = &((const spring_modifier *)batch->modifiers[0])->layout;
    load_state(&s, batch);
    chain c;
    lanes3 points[TSP_MAX_CHAIN + 1];
    chain_load(&c, batch, &s.layout->chain);
    chain_points(&c, points);
    affine skeleton = from_centre(&s, batch, &weight);
    affine frame = affine_mul(&skeleton, &c.frame);
    if (mask_bits(s.teleported)) {
        rotate_teleported(&s, &frame);
    }
    read_pose(&s, &frame, points);
    read_root(&s, &frame);
    for (int i = 0; i < s.layout->collider_count; i++) {
        read_collider(&s, batch, i, &skeleton, c.frame.origin);
    }
    simulate(&s);
    save_state(&s, batch, weight > 0);
    inverse_affine into_chain = affine_invert(&frame);
    for (int i = 0; i < s.layout->chain.turning; i++) {
        lanes3 bone = inverse_direction(&into_chain, s.beads[i].direction);
        points[i + 1] = l3_add_scaled(points[i], bone, s.beads[i].length);
    }
    chain_follow(&c, points, ALL_LANES);
    chain_store(&c, batch, weight);
}
