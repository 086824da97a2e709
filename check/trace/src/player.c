#include <truespin/node.h>
#include <truespin/player.h>

#include "base/memory.h"
#include "trace_format.h"

#include <float.h>

/* Times in files are rounded. An instant within TICK_SLACK seconds of a tick counts as that tick,
 * which covers six decimals. END_SLACK covers four, to keep the last frame. */
static const double TICK_SLACK = 6e-7;
static const double END_SLACK = 5e-5;

typedef struct node_record {
    tsp_node_id node;
    uint64_t tick;    /* the last tick that had a row for it, from 1 */
    size_t line, row; /* of that row: in the file, and in the player's `rows` */
} node_record;

/* A row of the tick being played. */
typedef struct pending_row {
    uint32_t node; /* this and `parent` are numbers in the name map */
    uint32_t parent;
    tsp_tick_event event;
    tsp_sample sample;
    size_t first_key, key_count; /* in the player's `keys` */
    struct pending_row *waiting; /* a child's row, which waits for this node to be created */
} pending_row;

struct tsp_player {
    tsp_host host;
    tsp_trace_reader *reader;
    const raw_row *next_row; /* the first row of the next tick, or NULL at the end */
    tsp_scene *scene;
    name_map nodes;
    pending_row *rows;
    size_t row_count;
    size_t row_capacity;
    tsp_tick_key *keys;
    size_t key_count;
    size_t key_capacity;
    uint64_t ticks;
    uint64_t frames;
    size_t line; /* where the last tick began */
    double start;
    double previous; /* the times of the last two ticks */
    double time;
};

static const char *path_of(const tsp_player *player) {
    return tsp_table_file(player->reader->table)->path;
}

static node_record *record_of(const tsp_player *player, uint32_t number) {
    return name_map_record(&player->nodes, number);
}

static const char *name_of(const tsp_player *player, uint32_t number) {
    return player->nodes.names.texts[number];
}

static tsp_node_id node_of(const tsp_player *player, uint32_t number) {
    return number == NO_NAME ? TSP_NO_NODE : record_of(player, number)->node;
}

static bool exists(const tsp_player *player, uint32_t number) {
    return tsp_node_exists(player->scene, node_of(player, number));
}

static bool record_is_alive(const void *record, const void *scene) {
    return tsp_node_exists(scene, ((const node_record *)record)->node);
}

static tsp_result fail_for_node_limit(const tsp_player *player, size_t line, tsp_error *error) {
    return FAIL_AT(error, path_of(player), line, TSP_LIMIT,
                   "more than the limit of %d nodes at one time", TSP_MAX_PLAYED_NODES);
}

/* Adds a row to the tick being read, and refuses a second row for one node. */
static tsp_result add_row(tsp_player *player, raw_row raw, tsp_error *error) {
    const tsp_tick_row *row = &raw.row;
    const tsp_host *host = &player->host;
    bool has_parent = *row->parent && row->event != TSP_TICK_REMOVE;
    pending_row made = {tspi_name_map_add(&player->nodes, host, row->node),
                        has_parent ? tspi_name_map_add(&player->nodes, host, row->parent) : NO_NAME,
                        row->event,
                        row->sample,
                        player->key_count,
                        row->keys.count,
                        NULL};
    if (made.node == NO_NAME || (has_parent && made.parent == NO_NAME) ||
        !RESERVE(host, player->rows, player->row_capacity, player->row_count + 1) ||
        !RESERVE(host, player->keys, player->key_capacity, player->key_count + made.key_count)) {
        return FAIL_NO_MEMORY(error);
    }
    node_record *known = record_of(player, made.node);
    size_t line = tsp_table_line(player->reader->table);
    if (known->tick == player->ticks) {
        return FAIL_AT(error, path_of(player), line, TSP_BAD_FORMAT,
                       "\"%s\" has a row at time %.15g already, on line %zu; is the name used "
                       "twice, or are times rounded too far?",
                       row->node, row->time, known->line);
    }
    if (player->row_count == TSP_MAX_PLAYED_NODES) {
        return fail_for_node_limit(player, line, error);
    }
    if (raw.no_position || raw.no_rotation) {
        fill_pose(&raw, tsp_node_sample(player->scene, known->node).pose);
        made.sample = row->sample;
    }
    for (size_t i = 0; i < made.key_count; i++) {
        player->keys[player->key_count++] = row->keys.items[i];
    }
    known->tick = player->ticks;
    known->line = line;
    known->row = player->row_count;
    player->rows[player->row_count++] = made;
    return TSP_OK;
}

static tsp_result read_tick(tsp_player *player, tsp_error *error) {
    if (!tspi_name_map_prune(&player->nodes, &player->host, record_is_alive, player->scene)) {
        return FAIL_NO_MEMORY(error);
    }
    player->ticks++;
    player->row_count = player->key_count = 0;
    player->line = tsp_table_line(player->reader->table);
    player->previous = player->time;
    player->time = player->next_row->row.time;
    while (player->next_row && player->next_row->row.time - player->time < TSP_MIN_TICK_SECONDS) {
        TRY(add_row(player, *player->next_row, error));
        TRY(tspi_trace_read_raw(player->reader, TSP_TRACE_TICKS, &player->next_row, error));
    }
    return TSP_OK;
}

static tsp_result create_node(tsp_player *player, const pending_row *row) {
    if (row->event == TSP_TICK_REMOVE || exists(player, row->node)) {
        return TSP_OK;
    }
    if (tsp_scene_node_count(player->scene) >= TSP_MAX_PLAYED_NODES) {
        return TSP_LIMIT;
    }
    tsp_node_id parent = exists(player, row->parent) ? node_of(player, row->parent) : TSP_NO_NODE;
    tsp_node_id *node = &record_of(player, row->node)->node;
    TRY(tsp_node_create(player->scene, parent, row->sample.pose, node));
    return tsp_node_set_name(player->scene, *node, name_of(player, row->node));
}

/* Creates the row's node if it is new. Its new ancestors come first, as reparenting is slow. */
static tsp_result create_branch(tsp_player *player, const pending_row *row) {
    pending_row *top = &player->rows[row - player->rows];
    while (top->parent != NO_NAME && !exists(player, top->parent) &&
           record_of(player, top->parent)->tick == player->ticks) {
        pending_row *above = &player->rows[record_of(player, top->parent)->row];
        if (above->waiting || above == row) {
            return create_node(player, row); /* a loop, which attach_node() refuses */
        }
        above->waiting = top;
        top = above;
    }
    for (; top; top = top == row ? NULL : top->waiting) {
        TRY(create_node(player, top));
    }
    return TSP_OK;
}

/* Gives the node its parent. Fails with TSP_STALE_ID for a missing one, TSP_INVALID for a loop. */
static tsp_result attach_node(tsp_player *player, const pending_row *row) {
    if (row->parent != NO_NAME && !exists(player, row->parent)) {
        return TSP_STALE_ID;
    }
    tsp_node_id node = node_of(player, row->node);
    tsp_node_id parent = node_of(player, row->parent);
    return tsp_node_parent(player->scene, node).index == parent.index
               ? TSP_OK
               : tsp_node_set_parent(player->scene, node, parent, TSP_KEEP_LOCAL);
}

/* The same, but a node that would make a loop is put under the world for now. When a parent and its
 * child trade places, the loop lasts only until the other row is applied. */
static tsp_result attach_or_detach(tsp_player *player, const pending_row *row) {
    tsp_result result = attach_node(player, row);
    return result != TSP_INVALID ? result
                                 : tsp_node_set_parent(player->scene, node_of(player, row->node),
                                                       TSP_NO_NODE, TSP_KEEP_LOCAL);
}

static tsp_result set_node_state(tsp_player *player, const pending_row *row) {
    tsp_scene *scene = player->scene;
    tsp_node_id node = node_of(player, row->node);
    /* Set the mode explicitly, so that no node inherits "off" from its parent. */
    TRY(tsp_node_set_mode(scene, node, row->event == TSP_TICK_OFF ? TSP_MODE_OFF : TSP_MODE_ON));
    TRY(tsp_node_set_visible(scene, node, row->event != TSP_TICK_HIDDEN));
    TRY(tsp_node_set_sample(scene, node, &row->sample));
    return row->event == TSP_TICK_TELEPORT ? tsp_node_cut(scene, node, TSP_CUT_MOVING) : TSP_OK;
}

static tsp_result set_node_keys(tsp_player *player, const pending_row *row) {
    return row->key_count == 0
               ? TSP_OK
               : tsp_node_set_keys(player->scene, node_of(player, row->node),
                                   (tsp_tick_keys){&player->keys[row->first_key], row->key_count});
}

static tsp_result remove_node(tsp_player *player, const pending_row *row) {
    return exists(player, row->node) ? tsp_node_destroy(player->scene, node_of(player, row->node))
                                     : TSP_OK;
}

static tsp_result explain_failure(const tsp_player *player, const pending_row *row,
                                  tsp_result result, tsp_error *error) {
    size_t line = record_of(player, row->node)->line;
    const char *name = name_of(player, row->node);
    if (result == TSP_STALE_ID) {
        return FAIL_AT(error, path_of(player), line, TSP_BAD_FORMAT,
                       "the parent \"%s\" has had no row by time %.15g, or was removed; leave "
                       "the cell empty for the world",
                       name_of(player, row->parent), player->time);
    }
    if (result == TSP_INVALID) {
        return FAIL_AT(error, path_of(player), line, TSP_BAD_FORMAT,
                       "\"%s\" would be its own ancestor", name);
    }
    if (result == TSP_LIMIT) {
        return fail_for_node_limit(player, line, error);
    }
    return FAIL_AT(error, path_of(player), line, result, "%s", tsp_last_error()->message);
}

static tsp_result play_tick(tsp_player *player, tsp_error *error) {
    /* Each stage is done for all rows before the next, so that their order does not matter. */
    static tsp_result (*const stages[])(tsp_player *, const pending_row *) = {
        create_branch, attach_or_detach, attach_node, set_node_state, set_node_keys, remove_node};
    TRY(read_tick(player, error));
    double seconds = player->ticks == 1 ? 1 : player->time - player->previous;
    if (seconds > TSP_MAX_TICK_SECONDS) {
        return FAIL_AT(error, path_of(player), player->line, TSP_LIMIT,
                       "time jumps by %g s, past the limit of %g; is it in seconds?", seconds,
                       TSP_MAX_TICK_SECONDS);
    }
    TRY(pass_on(tsp_scene_begin_tick(player->scene, seconds), error));
    for (size_t stage = 0; stage < COUNT_OF(stages); stage++) {
        for (const pending_row *row = player->rows; row < player->rows + player->row_count; row++) {
            /* The last stage is for the rows that remove a node, and the others for the rest. */
            bool due = (row->event == TSP_TICK_REMOVE) == (stages[stage] == remove_node);
            tsp_result result = due ? stages[stage](player, row) : TSP_OK;
            if (result != TSP_OK) {
                return explain_failure(player, row, result, error);
            }
        }
    }
    return pass_on(tsp_scene_end_tick(player->scene), error);
}

tsp_result tsp_player_advance(tsp_player *player, double time, bool *playing, tsp_error *error) {
    TRY(tsp_require_range(error, "time", time, -DBL_MAX, DBL_MAX));
    double slack = TICK_SLACK + 4 * DBL_EPSILON * fabs(time);
    while (player->next_row && time > player->time + slack) {
        TRY(play_tick(player, error));
    }
    *playing = time <= player->time +
                           fmax(slack, fmin(END_SLACK, 0.01 * (player->time - player->previous)));
    bool at_tick = player->ticks == 1 || time >= player->time - slack;
    double alpha = at_tick ? 1 : (time - player->previous) / (player->time - player->previous);
    return pass_on(tsp_scene_update(player->scene, (float)fmax(alpha, 0)), error);
}

tsp_result tsp_player_next_frame(tsp_player *player, double fps, double *time, bool *playing,
                                 tsp_error *error) {
    TRY(tsp_require_range(error, "fps", fps, 1e-3, 1e6));
    *time = player->start + (double)player->frames++ / fps;
    TRY(tsp_player_advance(player, *time, playing, error));
    if ((player->time - *time) * fps > TSP_MAX_FRAMES_A_TICK) {
        return FAIL_AT(error, path_of(player), player->line, TSP_LIMIT,
                       "time jumps by %g s, past the limit of %d frames; is it in seconds?",
                       player->time - player->previous, TSP_MAX_FRAMES_A_TICK);
    }
    return TSP_OK;
}

static tsp_result play_first_tick(tsp_player *player, tsp_error *error) {
    TRY(tspi_trace_read_raw(player->reader, TSP_TRACE_TICKS, &player->next_row, error));
    if (!player->next_row) {
        return FAIL(error, TSP_WRONG_STATE, "the trace has been read to its end already");
    }
    player->start = player->time = player->next_row->row.time;
    TRY(play_tick(player, error));
    return pass_on(tsp_scene_update(player->scene, 1), error);
}

tsp_result tsp_player_create(tsp_trace_reader *ticks, const tsp_scene_def *def, tsp_player **player,
                             tsp_error *error) {
    tsp_scene *scene;
    TRY(tsp_scene_create(def, &scene, error));
    tsp_host host = def ? def->host : tsp_default_host();
    tsp_player *made = tsp_allocate(&host, 1, sizeof *made);
    if (!made) {
        tsp_scene_destroy(scene);
        return FAIL_NO_MEMORY(error);
    }
    *made = (tsp_player){.host = host,
                         .reader = ticks,
                         .scene = scene,
                         .nodes = {.record_size = sizeof(node_record)}};
    tsp_result result = play_first_tick(made, error);
    if (result != TSP_OK) {
        tsp_player_destroy(made);
        return result;
    }
    *player = made;
    return TSP_OK;
}

void tsp_player_destroy(tsp_player *player) {
    if (player) {
        tsp_host host = player->host;
        tsp_scene_destroy(player->scene);
        tspi_name_map_release(&player->nodes, &host);
        tsp_release(&host, player->rows);
        tsp_release(&host, player->keys);
        tsp_release(&host, player);
    }
}

tsp_scene *tsp_player_scene(const tsp_player *player) {
    return player->scene;
}

tsp_node_id tsp_player_node(const tsp_player *player, const char *name) {
    uint32_t number = tsp_names_find(&player->nodes.names, name);
    return exists(player, number) ? node_of(player, number) : TSP_NO_NODE;
}

double tsp_player_start(const tsp_player *player) {
    return player->start;
}
