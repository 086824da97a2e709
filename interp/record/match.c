/* Finds, for each step of a tick, the step of the tick before that it continues.
 *
 * Within two scopes that match, child scopes pair by label and sub id, and steps by kind; equal
 * ones pair in the order of their occurrence. That order means nothing once their number changes:
 * with the first of four wheels culled, each would slide to its neighbour's place. Such a group
 * pairs only where the positions leave no doubt. */
#include "state.h"

#include "base/hash.h"

#include <string.h>

/* The largest group that is told apart by position, which takes a time of its size squared. */
#define MOST_BY_PLACE 128
/* How many of a scope's first steps give its position. */
#define PLACING_STEPS 8

/* A child scope or a step. */
typedef struct match_item {
    const void *label;
    uint32_t sub_id;
    uint32_t scope; /* its index, or NONE for a step */
    uint32_t first_step;
    uint32_t next_alike; /* the next item with this key in the same tick, or NONE */
} match_item;

/* The items with one key: in the tick before ([0]) and in this one ([1]). */
typedef struct match_group {
    uint32_t first[2];
    uint32_t count[2];
} match_group;

typedef struct scope_pair {
    uint32_t scope[2];
    uint32_t first_step[2];
} scope_pair;

typedef struct matcher {
    tsp_recorder *recorder;
    const tape *tapes[2];
    size_t pair_count; /* waiting in recorder->pairs */
} matcher;

static bool same_key(const match_item *a, const match_item *b) {
    return a->label == b->label && a->sub_id == b->sub_id &&
           (a->scope == NONE) == (b->scope == NONE);
}

/* Most scopes hold no others, and one step: too little to be worth a call. */
static inline bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || (size == 1 ? *(const char *)a == *(const char *)b : !memcmp(a, b, size));
}

/* Pairs whole subtrees that have not changed shape, which is nearly all of a usual tick. */
static bool match_same_shape(matcher *m, scope_pair pair) {
    const scope *old = &m->tapes[0]->scopes[pair.scope[0]];
    const scope *new = &m->tapes[1]->scopes[pair.scope[1]];
    if (old->steps != new->steps || old->scopes != new->scopes ||
        !same_bytes(old + 1, new + 1, (new->scopes - 1) * sizeof *new) ||
        !same_bytes(m->tapes[0]->kinds + pair.first_step[0],
                    m->tapes[1]->kinds + pair.first_step[1], new->steps)) {
        return false;
    }
    uint32_t *matches = m->recorder->matches + pair.first_step[1];
    for (uint32_t i = 0, steps = new->steps; i < steps; i++) {
        matches[i] = pair.first_step[0] + i;
    }
    m->recorder->counts.matched_scopes += new->scopes - 1;
    return true;
}

static void join(matcher *m, const match_item *old, const match_item *new) {
    if (new->scope == NONE) {
        m->recorder->matches[new->first_step] = old->first_step;
        return;
    }
    m->recorder->counts.matched_scopes++;
    scope_pair pair = {{old->scope, new->scope}, {old->first_step, new->first_step}};
    if (!match_same_shape(m, pair)) {
        m->recorder->pairs[m->pair_count++] = pair;
    }
}

/* Appends what a scope holds directly, and returns the new end of the list. */
static match_item *list_items(const tape *recording, uint32_t index, uint32_t first_step,
                              match_item *end) {
    const scope *parent = &recording->scopes[index];
    uint32_t next_step = first_step;
    for (uint32_t child = index + 1;; child += recording->scopes[child].scopes) {
        const scope *inner = child < index + parent->scopes ? &recording->scopes[child] : NULL;
        for (; next_step < first_step + (inner ? inner->offset : parent->steps); next_step++) {
            *end++ = (match_item){NULL, recording->kinds[next_step], NONE, next_step, NONE};
        }
        if (!inner) {
            return end;
        }
        *end++ = (match_item){inner->label, inner->sub_id, child, next_step, NONE};
        next_step += inner->steps;
    }
}

/* Where an item is; for one of the tick before, where it would be now had it kept its speed. */
static tsp_vec3 place_of(const matcher *m, int side, const match_item *item) {
    const tape *recording = m->tapes[side];
    uint32_t steps = item->scope == NONE ? 1 : recording->scopes[item->scope].steps;
    tsp_vec3 place = {0, 0, 0};
    for (uint32_t i = 0; i < steps && i < PLACING_STEPS; i++) {
        uint32_t index = item->first_step + i;
        place = tsp_vec3_add(place, recording->steps[index].position);
        if (side == 0) {
            const step_block *block = &m->recorder->blocks[index / BLOCK];
            place = tsp_vec3_add(place, block_get(block->travel, index % BLOCK));
        }
    }
    return place;
}

/* The place that is less than half as far from `point` as any other, or NONE. */
static uint32_t plainly_nearest(const tsp_vec3 *places, uint32_t count, tsp_vec3 point) {
    uint32_t nearest = NONE;
    float least = INFINITY;
    float second = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        tsp_vec3 gap = tsp_vec3_sub(places[i], point);
        float square = tsp_vec3_dot(gap, gap);
        if (square < least) {
            second = least;
            least = square;
            nearest = i;
        } else if (square < second) {
            second = square;
        }
    }
    return 4 * least < second ? nearest : NONE;
}

/* Returns how many pairs it made. */
static uint32_t pair_by_place(matcher *m, const match_group *group) {
    if (group->count[0] > MOST_BY_PLACE || group->count[1] > MOST_BY_PLACE) {
        return 0;
    }
    const match_item *members[2][MOST_BY_PLACE];
    tsp_vec3 places[2][MOST_BY_PLACE];
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0, at = group->first[side]; i < group->count[side]; i++) {
            members[side][i] = &m->recorder->items[at];
            places[side][i] = place_of(m, side, members[side][i]);
            at = members[side][i]->next_alike;
        }
    }
    /* The others keep their order, so each moves in it by no more than the change in number. */
    int fewer = group->count[1] < group->count[0] ? 1 : 0;
    uint32_t change = group->count[!fewer] - group->count[fewer];
    uint32_t paired = 0;
    for (uint32_t i = 0; i < group->count[fewer]; i++) {
        uint32_t j = plainly_nearest(places[!fewer], group->count[!fewer], places[fewer][i]);
        if (j >= i && j <= i + change &&
            plainly_nearest(places[fewer], group->count[fewer], places[!fewer][j]) == i) {
            join(m, members[0][fewer ? j : i], members[1][fewer ? i : j]);
            paired++;
        }
    }
    return paired;
}

static void pair_group(matcher *m, const match_group *group) {
    const match_item *items = m->recorder->items;
    if (group->count[0] == group->count[1]) {
        for (uint32_t old = group->first[0], new = group->first[1]; new != NONE;
             old = items[old].next_alike, new = items[new].next_alike) {
            join(m, &items[old], &items[new]);
        }
    } else if (group->count[0] > 0 && group->count[1] > 0) {
        uint32_t fewer = group->count[group->count[1] < group->count[0]];
        m->recorder->counts.ambiguous += fewer - pair_by_place(m, group);
    }
}

/* A power of two of slots that `items` leave at least a third empty. */
static size_t table_size(size_t items) {
    size_t size = 4;
    while (2 * size < 3 * items) {
        size *= 2;
    }
    return size;
}

static void match_children(matcher *m, scope_pair pair) {
    match_item *items = m->recorder->items;
    match_item *middle = list_items(m->tapes[0], pair.scope[0], pair.first_step[0], items);
    match_item *end = list_items(m->tapes[1], pair.scope[1], pair.first_step[1], middle);
    uint32_t count = (uint32_t)(end - items);

    /* Backwards, so that each group's lists come out in order. The table holds group numbers. */
    match_group *groups = m->recorder->groups;
    uint32_t *table = m->recorder->group_table;
    size_t mask = table_size(count) - 1;
    memset(table, 0xFF, (mask + 1) * sizeof *table);
    uint32_t group_count = 0;
    for (uint32_t i = count; i-- > 0;) {
        match_item *item = &items[i];
        size_t slot = hash_mix((uintptr_t)item->label + ((uint64_t)item->sub_id << 32)) & mask;
        for (; table[slot] != NONE; slot = (slot + 1) & mask) {
            const match_group *held = &groups[table[slot]];
            if (same_key(item, &items[held->first[held->count[1] > 0]])) {
                break;
            }
        }
        if (table[slot] == NONE) {
            table[slot] = group_count;
            groups[group_count++] = (match_group){{NONE, NONE}, {0, 0}};
        }
        match_group *group = &groups[table[slot]];
        int side = item >= middle;
        item->next_alike = group->first[side];
        group->first[side] = i;
        group->count[side]++;
    }
    while (group_count > 0) {
        pair_group(m, &groups[--group_count]);
    }
}

/* By the tapes' capacities, so that a tick which fits them never allocates. */
static bool reserve(tsp_recorder *r) {
    const tsp_host *host = &r->def.host;
    size_t items = 2 * (r->now.step_capacity + r->now.scope_capacity);
    size_t items_before = 2 * (r->before.step_capacity + r->before.scope_capacity);
    items = items > items_before ? items : items_before;
    return RESERVE(host, r->matches, r->match_capacity, r->now.step_capacity + 1) &&
           RESERVE(host, r->pairs, r->pair_capacity, r->now.scope_capacity) &&
           RESERVE(host, r->items, r->item_capacity, items) &&
           RESERVE(host, r->groups, r->group_capacity, items) &&
           RESERVE(host, r->group_table, r->group_table_capacity, table_size(items));
}

static void apply_cuts(tsp_recorder *recorder) {
    const tape *now = &recorder->now;
    for (size_t i = 0; i < recorder->cut_count; i++) {
        step_range cut = recorder->cuts[i];
        memset(recorder->matches + cut.first, 0xFF, (cut.end - cut.first) * sizeof(uint32_t));
    }
    for (size_t i = 0; recorder->cameras_cut && i < now->detail_count; i++) {
        if (is_camera(now->kinds[now->details[i].step])) {
            recorder->matches[now->details[i].step] = NONE;
        }
    }
}

bool tspi_match(tsp_recorder *recorder) {
    if (!reserve(recorder)) {
        return false;
    }
    const tape *now = &recorder->now;
    tsp_record_counts *counts = &recorder->counts;
    memset(recorder->matches, 0xFF, now->step_count * sizeof(uint32_t));
    if (recorder->has_before) {
        matcher m = {recorder, {&recorder->before, now}, 0};
        scope_pair whole = {{0, 0}, {0, 0}};
        if (!match_same_shape(&m, whole)) {
            recorder->pairs[m.pair_count++] = whole;
        }
        while (m.pair_count > 0) {
            match_children(&m, recorder->pairs[--m.pair_count]);
        }
        apply_cuts(recorder);
        counts->vanished_scopes = recorder->before.scope_count - 1 - counts->matched_scopes;
    }
    counts->unmatched_scopes = now->scope_count - 1 - counts->matched_scopes;
    uint32_t unmatched = 0;
    for (size_t i = 0; i < now->step_count; i++) {
        unmatched += recorder->matches[i] == NONE;
    }
    counts->unmatched_operations = unmatched;
    return true;
}
