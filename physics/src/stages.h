/* What the files of a world call in each other, chiefly the stages of a step, which world.c runs in
 * order. */
#ifndef PHYSICS_STAGES_H
#define PHYSICS_STAGES_H

#include "state.h"

/* world.c */
tsp_result tspi_check_world_def(const tsp_world_def *def, tsp_error *error);
/* Works out what follows from the world's `def`. */
void tspi_apply_settings(tsp_world *world);

/* body_change.c: frees a body's shapes and recipe, and gives it those of `made`. */
void tspi_replace_shapes(const tsp_host *host, body *self, const body *made);

/* recipe.c */
tsp_result tspi_write_recipe(const tsp_host *host, const tsp_body_def *def, body *made,
                             tsp_error *error);
tsp_result tspi_write_ground_recipe(const tsp_host *host, body *made, tsp_error *error);
/* Rewrites all of a recipe but its shapes. */
void tspi_update_recipe(const tsp_body_def *def, body *self);
/* Builds a body or a ground that is in no slot yet. Free its shapes if this fails. */
tsp_result tspi_build_from_recipe(const tsp_world *world, const shared_bytes *recipe, body *made,
                                  tsp_rigid *rigid, tsp_error *error);

/* remains.c */
void tspi_keep_remains(tsp_world *world, uint32_t index);
/* The `user` of the body that a restore is bringing back to that slot, or NULL. */
void *tspi_recall_user(const tsp_world *world, uint32_t index);
/* The mesh with that digest, of a living or a destroyed ground, or NULL. */
mesh *tspi_mesh_with_digest(const tsp_world *world, uint64_t digest);
/* Drops the remains of bodies that were destroyed at least that far from the present time. */
void tspi_drop_remains(tsp_world *world, double seconds);
void tspi_age_remains(tsp_world *world);

/* body_create.c */
/* Checks a definition, and builds a body that is in no slot yet. Free its shapes if this fails. */
tsp_result tspi_build_body(const tsp_host *host, const tsp_body_def *def, body *made,
                           tsp_rigid *rigid, tsp_error *error);
/* Gives a ground the kind, the surfaces and the bounds of its mesh. */
void tspi_adopt_mesh(body *made);
/* Makes a body's convex parts, and sums their volume and its covariance about their common centre,
 * which becomes the body's. */
tsp_result tspi_make_shapes(const tsp_host *host, const tsp_body_def *def, body *made,
                            volume_moments *sum, tsp_error *error);
/* `sum` is needed only if the definition gives no inertia. */
void tspi_set_mass(const tsp_body_def *def, const volume_moments *sum, tsp_rigid *rigid);
/* Makes the parts' positions relative to the centre of mass, and finds the body's bounds. */
void tspi_measure_parts(body *made);

/* slots.c */
tsp_result tspi_reserve_body(tsp_world *world, tsp_error *error);
/* Puts `made` in the slot that was reserved. The world then owns its memory. */
tsp_body_id tspi_add_body(tsp_world *world, const body *made, const tsp_rigid *rigid);
bool tspi_reserve_slots(tsp_world *world, uint32_t count);
/* These fill and empty a slot, but leave its generation, the lists of free slots and of awake
 * bodies, and all other bodies alone. */
void tspi_occupy_slot(tsp_world *world, uint32_t index, const body *made, const tsp_rigid *rigid);
void tspi_vacate_slot(tsp_world *world, uint32_t index);
void tspi_free_shapes(const tsp_host *host, body *self);
void tspi_free_slots(tsp_world *world);

/* broad_phase.c */
/* Gives a body a new fat AABB that also covers `travel`, and caches what is inside that box. */
void tspi_refit(tsp_world *world, uint32_t index, dvec3 travel);
/* The same with a given box. */
void tspi_set_fat_aabb(tsp_world *world, uint32_t index, const aabb *box);
/* Wakes the bodies around one that was just added or changed, or is about to be removed. */
void tspi_wake_neighbours(tsp_world *world, uint32_t index);
void tspi_reorder_tree(tsp_world *world);

/* pairs.c: predicts each body's motion in the substep, and lists the pairs that may collide. */
void tspi_find_pairs(tsp_world *world);
/* Lists the pairs in which a body that NEEDS_SEPARATING may be deeper than `depth` in the other,
 * and clears those flags. */
void tspi_find_overlapping_pairs(tsp_world *world, double depth);
void tspi_predict_motion(tsp_world *world, uint32_t index);

/* Whether a box of those half sizes around a body meets any ground along `travel`. The search stays
 * within `path`, which must be inside the body's fat AABB. */
bool tspi_meets_ground(tsp_world *world, uint32_t index, const aabb *path, dvec3 half,
                       dvec3 travel);

/* chassis.c: shows the path of a coasting chassis to the bodies around it. */
void tspi_cover_coasting_path(tsp_world *world, uint32_t index);

/* contacts.c */
void tspi_find_contacts(tsp_world *world);

/* touches.c: compares the contacts with the last substep's, to emit events and set bounces. */
void tspi_track_touches(tsp_world *world);
/* Sorts the events from `first` on by time. */
void tspi_order_events(tsp_world *world, size_t first);

/* substeps.c: moves every awake body through one step. */
void tspi_move_bodies(tsp_world *world);

/* rotation.c: turns a body through a substep. */
void tspi_integrate_rotation(tsp_rigid *rigid, double seconds);

/* ode_proxies.c */
/* ODE crashes when its heap runs out, so ask before making that many bodies or joints. */
bool tspi_ode_has_room(size_t objects);
/* Gives an awake body a permanent proxy, which joints and users' ODE handles need. */
void tspi_keep_proxy(tsp_world *world, uint32_t index);
/* Gives temporary proxies to the other awake bodies that need one in this substep. Returns false if
 * memory runs out. */
bool tspi_create_proxies(tsp_world *world);
/* Makes the permanent proxies again, from the one with that order on. Their joints come loose. */
void tspi_remake_kept_proxies(tsp_world *world, uint32_t first_order);
void tspi_sort_by_order(tsp_world *world);
/* Gives a body's proxy, if it has one, the body's mass. */
void tspi_reset_proxy_mass(tsp_world *world, uint32_t index);
void tspi_remove_proxy(body *self);
void tspi_write_to_ode(tsp_world *world, uint32_t index);
/* Reads a body's position and velocities, and gives its proxy its own mass back. */
void tspi_read_motion_from_ode(tsp_world *world, uint32_t index);
/* The same, with its rotation. */
void tspi_read_from_ode(tsp_world *world, uint32_t index);
/* Shows ODE another mass and inertia for a body, until it is next read. */
void tspi_change_proxy_mass(tsp_world *world, uint32_t index, double mass, const dmat3 *inertia);

/* solver.c */
/* The lock around what ODE shares in the whole process: its count of users, and its random seed. */
void tspi_lock_ode(void);
void tspi_unlock_ode(void);
bool tspi_solver_create(tsp_world *world);
void tspi_solver_destroy(tsp_world *world);

void tspi_solve(tsp_world *world);

/* sleep.c */
void tspi_list_awake(tsp_world *world, uint32_t index);
void tspi_unlist_awake(tsp_world *world, uint32_t index);
void tspi_wake(tsp_world *world, uint32_t index);
/* Takes an awake body out of the steps, alone and with its velocities, until it is woken. */
void tspi_suspend(tsp_world *world, uint32_t index);
/* Adds a step to a body's time at rest, or resets it. Returns whether the body is ready to sleep.
 */
bool tspi_update_sleep_timer(tsp_world *world, uint32_t index);
void tspi_update_sleep(tsp_world *world);
/* Rebuilds the awake list and the sleeping islands' lists from each body's `asleep` and `island`.
 */
void tspi_relink_sleepers(tsp_world *world);

/* joint.c */
/* Checks all of a definition but its bodies. */
tsp_result tspi_check_joint_settings(const tsp_joint_def *def, tsp_error *error);
/* Puts a joint first in its bodies' lists, and attaches its ODE joints, making them if need be. */
void tspi_attach_joint(tsp_world *world, uint32_t index);
/* Frees a joint's ODE joints and its hold on a node, but leaves it in its bodies' lists. */
void tspi_release_joint(tsp_world *world, uint32_t index);
void tspi_remove_joint(tsp_world *world, uint32_t index);
/* Finds a joint's anchors from its bodies' centres of mass, and gives them to ODE. */
void tspi_anchor_joint(tsp_world *world, joint *self);
void tspi_joint_apply_state(joint *self);

/* keys.c */
void tspi_begin_keys(tsp_world *world);
void tspi_log_step(tsp_world *world);
void tspi_log_substep(tsp_world *world);
/* Before a substep is solved: logs a body that is struck that many seconds into it. */
void tspi_log_impact(tsp_world *world, uint32_t index, double seconds);
/* Writes the awake bodies to their nodes, with the keys that they need. */
void tspi_write_nodes(tsp_world *world);

/* repeats.c */
/* Call it before a restore changes anything. `time` is that of the snapshot. */
tsp_result tspi_begin_rollback(tsp_world *world, double time);
/* Once the steps of a tick are over, drops the events that an undone tick has reported. */
void tspi_drop_repeated_events(tsp_world *world);

/* nodes.c */
/* The pose and rates of a body's driven node, relative to the body `parent`, or to the scene if 0.
 * `rigid` and `frame` are the states of those two. */
void tspi_sample_body(const tsp_world *world, uint32_t index, const tsp_rigid *rigid,
                      uint32_t parent, const tsp_rigid *frame, tsp_sample *sample);
tsp_result tspi_make_nodes(tsp_world *world, body *made);
/* Makes the node of a joint's body `b` a child of that of `a`, if that is possible; and undoes it.
 */
tsp_result tspi_parent_node(tsp_world *world, uint32_t index);
void tspi_unparent_node(tsp_world *world, uint32_t index);
typedef enum node_write {
    NODE_MOVES,
    NODE_TELEPORTS,
    NODE_IS_NEW
} node_write;
void tspi_write_node(tsp_world *world, uint32_t index, node_write how);
/* Call this before a change that ends in NODE_TELEPORTS: it is the only part that can fail. */
tsp_result tspi_begin_teleport(tsp_world *world, uint32_t index);

/* ray.c: finds a ray's first hit on anything that the body `caster` collides with. A `caster` of 0
 * collides with everything. */
bool tspi_cast_ray(const tsp_world *world, const tsp_ray *ray, uint32_t caster, tsp_ray_hit *hit);
/* The same for one mesh alone, whatever the ray's filter. */
bool tspi_cast_ray_at_mesh(const tsp_world *world, const tsp_ray *ray, uint32_t ground,
                           tsp_ray_hit *hit);

#endif
