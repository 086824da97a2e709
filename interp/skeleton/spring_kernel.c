/* Spring bones.
 *
 * Each bone is a unit direction with inertia. Its strain, how far that is from the pose, is tied by
 * a spring to the strains of the bones on either side. As the ties pull both ways, the chain never
 * gains energy; if each bone only followed its parent, a tremor would double at every joint.
 *
 * A frame is split into equal steps of a leapfrog integrator. What drives the chain (its root, its
 * pose and its colliders) is known only at frames, so between them it follows the parabola through
 * the last three. Both are second order, which is why the frame rate hardly shows.
 *
 * Vectors have the axes of the centre, or of the world. Positions are relative to the chain's root
 * and velocities to its mean over the frame, so neither distance nor speed costs precision. */
#include "chain.h"

#define LONGEST_FRAME 0.25F /* s; a longer one is treated as a teleport */
#define COLLISION_PASSES 16

/* A vector at the last frame, and its mean rate over that frame. */
typedef struct track {
    lanes3 value, rate;
} track;

typedef struct root_state {
    affine frame; /* the chain's */
    lanes3 velocity;
    lanes seconds; /* of the last frame; 0 before the first, and NO_RATES after it or a teleport */
} root_state;

#define NO_RATES (-1.0F)

typedef struct bead {
    track posed; /* the direction that the pose gives the bone */
    lanes3 direction;
    lanes3 strain;   /* the direction less the posed one */
    lanes3 momentum; /* its rate + damping · strain, which changes without a damping term */
    lanes length;
} bead;

typedef struct collider_state {
    track start, axis;
} collider_state;

_Static_assert(sizeof(root_state) == ROOT_FLOATS * sizeof(lanes) &&
                   sizeof(bead) == BEAD_FLOATS * sizeof(lanes) &&
                   sizeof(collider_state) == COLLIDER_FLOATS * sizeof(lanes),
               "a spring must have room for its state");

typedef struct collider {
    collider_state state;
    lanes3 start_bend, axis_bend;
    lanes3 start, axis; /* at this step */
    lanes radius;       /* the bead's included; −∞ once its node is gone */
} collider;

/* As tsp_spring_settings. */
typedef struct settings_lanes {
    lanes3 gravity;
    lanes stiffness, damping, drag, radius, spare;
} settings_lanes;

typedef struct swing {
    const spring_shape *shape;
    settings_lanes settings;
    float seconds;
    lane_mask fresh;   /* with no past */
    lane_mask carried; /* teleported */
    lane_mask settling;
    lanes per_span; /* 1 ÷ the last two frames, or 0 if the earlier one says nothing */
    lanes gain;     /* from the root's motion to the bones' turning, in 1/m */
    root_state root;
    lanes3 root_bend;
    bead beads[TSP_MAX_CHAIN];
    lanes3 bends[TSP_MAX_CHAIN];
    collider colliders[TSP_MAX_SPRING_COLLIDERS];
} swing;

LANES_INLINE bool was_cut(const work *w, tsp_node_id node) {
    return tsp_node_jumped_in_frame(w->drawn->scene, node);
}

/* Moves a track on to this frame, and returns half its acceleration. */
LANES_INLINE lanes3 track_move(track *t, const swing *s, lanes3 value, lane_mask jumped) {
    lanes3 rate = t->rate;
    if (s->seconds > 0) {
        rate = l3_scale(l3_sub(value, t->value), splat(1 / s->seconds));
    }
    lanes3 bend = l3_keep(~jumped, l3_scale(l3_sub(rate, t->rate), s->per_span));
    *t = (track){value, l3_keep(~jumped, rate)};
    return bend;
}

LANES_INLINE lanes3 track_at(const track *t, lanes3 bend, float gone, float left) {
    return l3_add_scaled(t->value, l3_add_scaled(t->rate, bend, splat(gone)), splat(-left));
}

/* Turns the whole state as the chain's frame has turned since the last frame. */
static void carry(swing *s, const affine *frame) {
    inverse_affine back = affine_invert(&s->root.frame);
    affine turn = affine_identity();
    turn = undo_frame(&back, &turn);
    turn = affine_mul(frame, &turn);
    lanes3 *velocity = &s->root.velocity;
    *velocity = l3_choose(s->carried, affine_direction(&turn, *velocity), *velocity);
    for (int i = 0; i < s->shape->chain.turning; i++) {
        bead *b = &s->beads[i];
        lanes3 *parts[] = {&b->posed.value, &b->posed.rate, &b->direction, &b->strain,
                           &b->momentum};
        for (size_t k = 0; k < COUNT_OF(parts); k++) {
            *parts[k] = l3_choose(s->carried, affine_direction(&turn, *parts[k]), *parts[k]);
        }
    }
}

static void move_pose(swing *s, const affine *frame, const lanes3 *points) {
    int count = s->shape->chain.turning;
    lanes total = splat(0);
    for (int i = 0; i < count; i++) {
        bead *b = &s->beads[i];
        lanes3 bone = affine_direction(frame, l3_sub(points[i + 1], points[i]));
        b->length = lanes_sqrt(l3_square(bone));
        b->length = keep(b->length > 1e-12F, b->length);
        total += b->length;
        lanes3 posed = l3_scale(bone, reciprocal(b->length));
        s->bends[i] = track_move(&b->posed, s, posed, s->fresh);
        if (mask_bits(s->fresh)) {
            b->direction = l3_choose(s->fresh, posed, b->direction);
            b->strain = l3_keep(~s->fresh, b->strain);
            b->momentum = l3_keep(~s->fresh, b->momentum);
        }
    }
    /* That of a stiff rod of equal beads, hung from its end. */
    s->gain = 3 * (float)count / (2 * (float)count + 1) * reciprocal(total);
}

/* Takes in the root's motion. A change of its velocity is felt only if both are known. */
static void move_root(swing *s, const affine *frame) {
    root_state *root = &s->root;
    lane_mask jumped = s->fresh | s->carried;
    lane_mask smooth = s->per_span > 0;
    track path = {root->frame.origin, root->velocity};
    s->root_bend = track_move(&path, s, frame->origin, jumped);
    lanes3 change = l3_keep(smooth, l3_scale(l3_sub(path.rate, root->velocity), s->gain));
    for (int i = 0; i < s->shape->chain.turning; i++) {
        s->beads[i].momentum = l3_sub(s->beads[i].momentum, change);
    }
    root->frame = *frame;
    root->velocity = l3_choose(s->carried, root->velocity, path.rate);
    root->seconds = s->seconds > 0 ? splat(s->seconds) : root->seconds;
    root->seconds = choose(jumped | s->settling, splat(NO_RATES), root->seconds);
}

/* `skeleton` is the skeleton's frame, and `root` the chain's root in it. */
static void move_collider(swing *s, work *w, int index, const affine *skeleton, lanes3 root) {
    const tsp_anchor *anchors[LANES];
    const float *sizes[LANES];
    unsigned cut = 0;
    FOR_LANES(lane) {
        const tsp_spring_collider *def = &((spring_modifier *)w->modifiers[lane])->colliders[index];
        anchors[lane] = &def->anchor;
        sizes[lane] = (const float *)&def->axis;
        cut |= (unsigned)was_cut(w, def->anchor.node) << lane;
    }
    lanes_quat size; /* the axis and the radius */
    gather(sizes, 0, &size, sizeof size);
    affine frame;
    lane_mask there = work_anchor(w, anchors, &frame);
    lanes3 start = affine_direction(skeleton, l3_sub(frame.origin, root));
    frame = affine_mul(skeleton, &frame);
    lanes3 axis = L3_ZERO;
    if (s->shape->collider_shapes[index] == TSP_SPRING_CAPSULE) {
        axis = affine_direction(&frame, size.v);
    } else if (s->shape->collider_shapes[index] == TSP_SPRING_PLANE) {
        /* A normal goes through the inverse transpose. */
        inverse_affine inverse = affine_invert(&frame);
        affine normals = {{inverse.rows[0], inverse.rows[1], inverse.rows[2]}, L3_ZERO};
        axis = l3_normalize(affine_direction(&normals, size.v));
    }
    collider *c = &s->colliders[index];
    lane_mask jumped = s->fresh | s->carried | mask_from_bits(cut);
    c->start_bend = track_move(&c->state.start, s, start, jumped);
    c->axis_bend = track_move(&c->state.axis, s, axis, jumped);
    c->radius = choose(there, size.w + s->settings.radius, splat(-INFINITY));
}

/* How deep a point is in a collider, and the way out. */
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

/* Swings a bone until its bead is past the tangent plane of each collider that it is in. The margin
 * doubles each pass, so that a bead wedged between two gets out of both. */
static lanes3 collide(const swing *s, lanes3 head, lanes3 direction, lanes length) {
    float margin = 1e-5F;
    bool touched = true;
    for (int pass = 0; touched && pass < COLLISION_PASSES; pass++, margin *= 2) {
        touched = false;
        for (int i = 0; i < s->shape->collider_count; i++) {
            bool plane = s->shape->collider_shapes[i] == TSP_SPRING_PLANE;
            lanes3 point = l3_add_scaled(head, direction, length);
            lanes3 normal;
            lanes depth = depth_in(&s->colliders[i], plane, point, &normal);
            lane_mask inside = (depth > 0) & (length > 0);
            if (!mask_bits(inside)) {
                continue;
            }
            touched = true;
            normal = l3_normalize(normal);
            normal = l3_choose(l3_square(normal) > 0, normal, any_across(direction));
            lanes3 side = l3_normalize(across(direction, normal));
            side = l3_choose(l3_square(side) > 0, side, any_across(normal));
            lanes height = lanes_clamp(l3_dot(direction, normal) + depth / length + margin, -1, 1);
            lanes3 clear =
                l3_add_scaled(l3_scale(normal, height), side, lanes_sqrt(1 - height * height));
            direction = l3_choose(inside, clear, direction);
        }
    }
    return direction;
}

/* The constants of a step. Damping and drag use the trapezoid rule. */
typedef struct step_rule {
    lanes h;         /* its length; 0 in lanes that have no past */
    lanes3 push;     /* gravity, and the wind of the root's motion */
    lanes tie;       /* the stiffness between two bones */
    lanes drift;     /* from momentum to the distance moved */
    lanes per_moved; /* and back, less what drag takes */
} step_rule;

static void kick(swing *s, const step_rule *rule, float steps) {
    int last = s->shape->chain.turning - 1;
    lanes3 push = l3_scale(rule->push, rule->h * steps);
    lanes tie = rule->tie * rule->h * steps;
    lanes3 inner = s->beads[0].strain;
    for (int i = 0; i <= last; i++) {
        bead *b = &s->beads[i];
        lanes3 outer = i < last ? l3_sub(b[1].strain, b->strain) : L3_ZERO;
        b->momentum = l3_add_scaled(l3_add(b->momentum, push), l3_sub(outer, inner), tie);
        inner = outer;
    }
}

/* The unit vector that `loose` gives when moved along the last one. Scaling it instead would bleed
 * energy in proportion to the step, and so to the frame rate. */
LANES_INLINE lanes3 on_sphere(lanes3 loose, lanes3 last) {
    lanes3 aside = l3_add_scaled(loose, last, -l3_dot(loose, last));
    lanes along = lanes_sqrt(lanes_max(1 - l3_square(aside), splat(0)));
    return l3_normalize(l3_add_scaled(aside, last, along));
}

/* `gone` and `left` are the frame's seconds before and after the step's end. */
static void drift(swing *s, const step_rule *rule, float gone, float left) {
    for (int i = 0; i < s->shape->collider_count; i++) {
        collider *c = &s->colliders[i];
        c->start = track_at(&c->state.start, c->start_bend, gone, left);
        c->axis = track_at(&c->state.axis, c->axis_bend, gone, left);
    }
    lanes3 tug = l3_scale(s->root_bend, s->gain * rule->h * ((gone - left) - rule->h));
    lanes3 head = L3_ZERO;
    for (int i = 0; i < s->shape->chain.turning; i++) {
        bead *b = &s->beads[i];
        lanes3 posed = track_at(&b->posed, s->bends[i], gone, left);
        lanes3 start = l3_sub(b->direction, tug);
        lanes3 damped = l3_scale(l3_add(b->strain, l3_sub(start, posed)), s->settings.damping / 2);
        lanes3 end = l3_add_scaled(start, l3_sub(b->momentum, damped), rule->drift);
        /* A bone of no length is left free, so that it passes the strain on. */
        end = l3_choose(b->length > 0, on_sphere(end, b->direction), end);
        b->direction = end;
        if (s->shape->collider_count > 0) {
            b->direction = collide(s, head, end, b->length);
            head = l3_add_scaled(head, b->direction, b->length);
            /* Arriving inside a collider gives no speed. */
            end = l3_choose(s->carried, end, b->direction);
        }
        b->strain = l3_sub(b->direction, posed);
        b->momentum = l3_choose(
            rule->h > 0, l3_add_scaled(damped, l3_sub(end, start), rule->per_moved), b->momentum);
    }
}

static void simulate(swing *s) {
    const settings_lanes *settings = &s->settings;
    int steps = (int)(s->seconds * s->shape->step_rate + 0.999F);
    steps = steps < 1 ? 1 : steps;
    float each = s->seconds / (float)steps;
    step_rule rule = {
        .h = keep(~s->fresh, splat(each)),
        .push =
            l3_scale(l3_add_scaled(settings->gravity, s->root.velocity, -settings->drag), s->gain),
        .tie = settings->stiffness * s->shape->tie};
    rule.drift = rule.h / (1 + rule.h * (settings->damping + settings->drag) / 2);
    rule.per_moved = reciprocal(rule.drift) - settings->drag;
    kick(s, &rule, 0.5F);
    for (int done = 1; done <= steps; done++) {
        drift(s, &rule, each * (float)done, each * (float)(steps - done));
        kick(s, &rule, done < steps ? 1 : 0.5F);
    }
}

/* Rounds what is too small to matter to zero, before it decays into slow subnormal numbers. */
LANES_INLINE lanes3 flush(lanes3 v) {
    lanes3 grain = l3_splat(1e-10F, 1e-10F, 1e-10F);
    return l3_sub(l3_add(v, grain), grain);
}

static int collider_offset(const swing *s, int index) {
    return ROOT_FLOATS + s->shape->chain.turning * BEAD_FLOATS + index * COLLIDER_FLOATS;
}

/* Finds which lanes have jumped, and returns how far the scene's origin has moved.
 *
 * A node that is teleported without rates rests until the next tick and then sets off at once.
 * That start is not to be felt either, so the chain settles until a frame of that tick is done. */
static lanes3 follow_scene(swing *s, const work *w) {
    const drawn_scene *drawn = w->drawn;
    /* A frame too short to divide by counts as none. */
    s->seconds = drawn->seconds < 1e-7            ? 0
                 : drawn->seconds < LONGEST_FRAME ? (float)drawn->seconds
                                                  : LONGEST_FRAME;
    float shifts[3][BLOCK] = {0};
    unsigned cut = 0;
    unsigned settling = 0;
    for (int lane = 0; lane < w->count; lane++) {
        spring_modifier *spring = (spring_modifier *)w->modifiers[lane];
        bool jumped = drawn->seconds > LONGEST_FRAME || was_cut(w, w->skeletons[lane]->node) ||
                      (s->shape->centred && was_cut(w, spring->base.target.node));
        cut |= (unsigned)jumped << lane;
        settling |= (unsigned)(spring->settling > 0) << lane;
        bool waiting = spring->settling > 0 && spring->tick == drawn->tick;
        spring->settling = jumped ? LONGEST_FRAME : waiting ? spring->settling - s->seconds : 0;
        spring->tick = drawn->tick;
        /* A skeleton that rides no node goes with the origin. */
        if (w->skeletons[lane]->node.index != 0) {
            tsp_vec3 shift = origin_shift(spring->origin, drawn->origin);
            shifts[0][lane] = shift.x;
            shifts[1][lane] = shift.y;
            shifts[2][lane] = shift.z;
        }
        spring->origin = drawn->origin;
    }
    s->carried = mask_from_bits(cut);
    s->settling = mask_from_bits(settling);
    return s->shape->centred ? L3_ZERO : l3_load((const float(*)[BLOCK])shifts, 0);
}

static void load(swing *s, const work *w) {
    const float *settings[LANES];
    const float *state[LANES];
    FOR_LANES(lane) {
        const spring_modifier *spring = (const spring_modifier *)w->modifiers[lane];
        settings[lane] = (const float *)&spring->settings;
        state[lane] = spring->state;
    }
    gather(settings, 0, &s->settings, sizeof s->settings);
    gather(state, 0, &s->root, sizeof s->root);
    for (int i = 0; i < s->shape->chain.turning; i++) {
        gather(state, ROOT_FLOATS + i * BEAD_FLOATS, &s->beads[i], sizeof(bead));
    }
    for (int i = 0; i < s->shape->collider_count; i++) {
        gather(state, collider_offset(s, i), &s->colliders[i].state, sizeof(collider_state));
    }
    s->root.frame.origin = l3_sub(s->root.frame.origin, follow_scene(s, w));
    s->fresh = s->root.seconds == 0;
    s->carried &= ~s->fresh;
    s->per_span = keep(~s->carried & (s->root.seconds > 0), 1 / (s->root.seconds + s->seconds));
}

/* Lanes that are not `running`, or whose numbers have overflowed, start afresh next time. */
static void save(swing *s, const work *w, lane_mask running) {
    float *state[LANES];
    FOR_LANES(lane) {
        state[lane] = ((spring_modifier *)w->modifiers[lane])->state;
    }
    for (int i = 0; i < s->shape->chain.turning; i++) {
        bead *b = &s->beads[i];
        b->direction = flush(b->direction);
        b->strain = flush(b->strain);
        b->momentum = flush(b->momentum);
        running &= l3_square(b->momentum) < INFINITY;
        scatter(state, ROOT_FLOATS + i * BEAD_FLOATS, b, sizeof *b);
    }
    for (int i = 0; i < s->shape->collider_count; i++) {
        scatter(state, collider_offset(s, i), &s->colliders[i].state, sizeof(collider_state));
    }
    s->root.seconds = keep(running, s->root.seconds);
    scatter(state, 0, &s->root, sizeof s->root);
}

/* The skeleton's frame as seen from the centre, into whose axes gravity is turned too. */
static affine from_centre(swing *s, work *w, lanes *weight) {
    if (!s->shape->centred) {
        return w->world;
    }
    affine centre;
    *weight = keep(work_target(w, &centre), *weight);
    inverse_affine inverse = affine_invert(&centre);
    s->settings.gravity =
        undo_direction(&inverse, undo_direction(&w->from_world, s->settings.gravity));
    affine skeleton = affine_identity();
    return undo_frame(&inverse, &skeleton);
}

void run_spring(work *w, lanes weight) {
    if (!mask_bits(weight > 0)) {
        FOR_LANES(lane) {
            spring_restart((spring_modifier *)w->modifiers[lane]);
        }
        return;
    }
    swing s;
    s.shape = &((const spring_modifier *)w->modifiers[0])->shape;
    load(&s, w);
    chain c;
    lanes3 points[TSP_MAX_CHAIN + 1];
    chain_load(&c, w, &s.shape->chain);
    chain_points(&c, points);
    affine skeleton = from_centre(&s, w, &weight);
    affine frame = affine_mul(&skeleton, &c.frame);
    if (mask_bits(s.carried)) {
        carry(&s, &frame);
    }
    move_pose(&s, &frame, points);
    move_root(&s, &frame);
    for (int i = 0; i < s.shape->collider_count; i++) {
        move_collider(&s, w, i, &skeleton, c.frame.origin);
    }
    simulate(&s);
    save(&s, w, weight > 0);
    inverse_affine into_chain = affine_invert(&frame);
    for (int i = 0; i < s.shape->chain.turning; i++) {
        lanes3 bone = undo_direction(&into_chain, s.beads[i].direction);
        points[i + 1] = l3_add_scaled(points[i], bone, s.beads[i].length);
    }
    chain_follow(&c, points, ALL_LANES);
    chain_store(&c, w, weight);
}
