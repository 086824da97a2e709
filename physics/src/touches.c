/* Tracks which bodies touch from substep to substep, to emit contact events and apply bounces. */
#include "sort.h"
#include "stages.h"

static void add_event(tsp_world *world, tsp_contact_event event, double fraction) {
    if (RESERVE_ONE(world, world->events)) {
        event.time = world->substep_time + fraction * world->substep_seconds;
        world->events.items[world->events.count++] = event;
    }
}

static bool comes_before(const tsp_contact_event *a, const tsp_contact_event *b) {
    uint64_t of_a = pair_of(a->a.index, a->b.index);
    uint64_t of_b = pair_of(b->a.index, b->b.index);
    return a->time != b->time ? a->time < b->time : of_a != of_b ? of_a < of_b : a->kind < b->kind;
}

DEFINE_SORT(sort_events, tsp_contact_event, comes_before)

/* Rounding must not put an event before those of the last step. */
void tspi_order_events(tsp_world *world, size_t first) {
    tsp_contact_event *events = world->events.items;
    if (first < world->events.count) {
        sort_events(events + first, world->events.count - first);
    }
    for (size_t i = first; i < world->events.count; i++) {
        events[i].time = dmax(events[i].time, events[i ? i - 1 : 0].time);
        events[i].fraction = (float)dclamp(
            (events[i].time - world->step.tick_time) / world->step.tick_seconds, 0, 1);
    }
}

/* A number that changes when either body is destroyed, and again when its slot is reused. */
static uint32_t stamp_of(const tsp_world *world, uint64_t pair) {
    const body *a = &world->bodies[pair >> 32];
    const body *b = &world->bodies[(uint32_t)pair];
    return a->alive && b->alive ? 1 + (a->generation + b->generation) % (1U << 30) : 0;
}

static bool is_dormant(const tsp_world *world, uint64_t pair) {
    const body *a = &world->bodies[pair >> 32];
    const body *b = &world->bodies[(uint32_t)pair];
    return (a->asleep || a->kind == TSP_BODY_STATIC) && (b->asleep || b->kind == TSP_BODY_STATIC);
}

static void append_touch(tsp_world *world, touch_list *list, touch kept) {
    if (RESERVE_ONE(world, *list)) {
        list->items[list->count++] = kept;
    }
}

static bool has_lower_pair(const touch *a, const touch *b) {
    return a->pair < b->pair;
}

DEFINE_SORT(sort_touches, touch, has_lower_pair)

/* Drops the touches of destroyed bodies, and brings back the dormant ones of bodies that woke. So a
 * step in which one body wakes goes through the touches of all that sleep. */
static void refresh_touches(tsp_world *world) {
    size_t count = world->touches.count;
    world->touches.count = 0;
    for (size_t i = 0; i < count; i++) {
        touch old = world->touches.items[i];
        world->touches.items[world->touches.count] = old;
        world->touches.count += old.stamp == stamp_of(world, old.pair);
    }
    count = world->dormant.count;
    world->dormant.count = 0;
    for (size_t i = 0; i < count; i++) {
        touch old = world->dormant.items[i];
        if (old.stamp == stamp_of(world, old.pair)) {
            append_touch(world, is_dormant(world, old.pair) ? &world->dormant : &world->touches,
                         old);
        }
    }
    sort_touches(world->touches.items, world->touches.count);
    world->stale_touches = false;
}

static double restitution_of(const tsp_world *world, const contact *first) {
    return dmax(world->bodies[first->a].surfaces->restitution, first->surface->restitution);
}

static void report(tsp_world *world, tsp_contact_kind kind, const contact *first) {
    tsp_contact_event event = {
        .kind = kind, .a = body_id(world, first->a), .b = body_id(world, first->b)};
    if (kind != TSP_CONTACT_ENTER) {
        const tsp_rigid *a = &world->rigids[first->a];
        dvec3 normal = first->manifold.normal;
        double speed = dmax(first->speed, 0);
        double bounce = speed > world->def.impact_speed ? restitution_of(world, first) : 0;
        double mobility = rigid_mobility(a, first->point, normal) +
                          rigid_mobility(&world->rigids[first->b], first->point, normal);
        event.point = dv_add_scaled(first->point, world->bodies[first->a].next_velocity,
                                    first->fraction * world->substep_seconds);
        event.normal = dv_to_float(normal);
        event.speed = (float)speed;
        event.impulse = (float)((1 + bounce) * speed / mobility);
    }
    add_event(world, event, first->fraction);
}

/* Handles a pair that has no contacts now. It has parted, unless it was not tested because neither
 * body moves or one is paused. */
static void end_touch(tsp_world *world, touch old) {
    uint32_t a = (uint32_t)(old.pair >> 32);
    uint32_t b = (uint32_t)old.pair;
    if ((!is_active(world, a) && !is_active(world, b)) || is_out_of_phase(world, a) ||
        is_out_of_phase(world, b)) {
        append_touch(world, is_dormant(world, old.pair) ? &world->dormant : &world->next_touches,
                     old);
        return;
    }
    bool swap = world->bodies[b].trigger;
    tsp_contact_event event = {.a = body_id(world, swap ? b : a),
                               .b = body_id(world, swap ? a : b)};
    event.kind = swap || world->bodies[a].trigger ? TSP_CONTACT_LEAVE : TSP_CONTACT_END;
    add_event(world, event, 0);
}

/* The one of a pair's contacts that is warm started: the one that carries on from the last warm
 * start, or else the one with the most points. */
static contact *main_contact(contact *contacts, size_t count, const warm_start *last) {
    contact *best = contacts;
    double most = -INFINITY;
    for (contact *found = contacts; found < contacts + count && count > 1; found++) {
        double score =
            100 * dv_dot(found->manifold.normal, dv_from(last->normal)) + found->manifold.count;
        if (found->touches && score > most) {
            best = found;
            most = score;
        }
    }
    return best;
}

/* Updates one pair's touch from its contacts. A bounce is delayed until the substep after the one
 * that closes the gap, so that it starts at the surface. */
static void track_pair(tsp_world *world, contact *contacts, size_t count, const touch *old) {
    bool trigger = world->bodies[contacts->a].trigger;
    contact *first = NULL;
    for (size_t i = 0; i < count; i++) {
        contact *found = &contacts[i];
        if (found->touches && (!first || (trigger ? found->fraction < first->fraction
                                                  : found->speed > first->speed))) {
            first = found;
        }
    }
    touch now = {.pair = pair_of(contacts->a, contacts->b)};
    now.stamp = stamp_of(world, now.pair);
    if (first && !old) {
        report(world, trigger ? TSP_CONTACT_ENTER : TSP_CONTACT_BEGIN, first);
    }
    now.struck = first && first->speed > world->def.impact_speed;
    if (first && old && old->rebound > 0) {
        first->rebound = old->rebound;
    } else if (now.struck && !(old && old->struck)) {
        report(world, TSP_CONTACT_IMPACT, first);
        tspi_log_impact(world, first->a, first->fraction * world->substep_seconds);
        tspi_log_impact(world, first->b, first->fraction * world->substep_seconds);
        double rebound = restitution_of(world, first) * first->speed;
        bool there = first->fraction * first->speed * world->substep_seconds < RESTING_GAP;
        first->rebound = there ? rebound : 0;
        now.rebound = there ? 0 : (float)rebound;
    }
    world->bodies[contacts->a].struck |= now.struck;
    world->bodies[contacts->b].struck |= now.struck;
    if ((first || old) && RESERVE_ONE(world, world->next_touches)) {
        now.warm = old ? old->warm : now.warm;
        world->next_touches.items[world->next_touches.count++] = now;
        main_contact(contacts, count, &now.warm)->touch = (uint32_t)world->next_touches.count;
    }
}

void tspi_track_touches(tsp_world *world) {
    if (world->stale_touches) {
        refresh_touches(world);
    }
    /* Room is made as touches begin, so that falling asleep allocates nothing. */
    world->out_of_memory |= !RESERVE(&world->def.host, world->dormant.items,
                                     world->dormant.capacity, world->touches.capacity);

    contact *contacts = world->contacts.items;
    const touch *old = world->touches.items;
    size_t at = 0;
    world->next_touches.count = 0;
    for (size_t first = 0, end = 0; first < world->contacts.count; first = end) {
        uint64_t pair = pair_of(contacts[first].a, contacts[first].b);
        while (end < world->contacts.count && pair_of(contacts[end].a, contacts[end].b) == pair) {
            end++;
        }
        while (at < world->touches.count && old[at].pair < pair) {
            end_touch(world, old[at++]);
        }
        bool known = at < world->touches.count && old[at].pair == pair;
        track_pair(world, &contacts[first], end - first, known ? &old[at++] : NULL);
    }
    while (at < world->touches.count) {
        end_touch(world, old[at++]);
    }
    touch_list spare = world->touches;
    world->touches = world->next_touches;
    world->next_touches = spare;
}
