/* The stages of an analysis, in the order in which judge.c runs them. Those with more to share have
 * a header of their own. None uses our interpolator, so the checker can judge that too. */
#ifndef CHECK_STAGES_H
#define CHECK_STAGES_H

#include "analysis.h"

/* judge.c: judges the rows that the checker holds. The caller releases `found`. */
tsp_result tspi_judge(const tsp_checker *checker, const tsp_check_stream *stream, findings *found,
                      tsp_error *error);

/* rounding.c: sets the analysis' rounding of poses and times, from a sample of the rows. */
void tspi_find_rounding(analysis *work);

/* tracks.c: these sort the checker's rows into tracks, and fold the undrawn into their children. */
tsp_result tspi_build_tracks(analysis *work, tsp_error *error);
tsp_result tspi_fold_tracks(analysis *work, tsp_error *error);

/* The node's latest keyframe at or before that tick, or NULL. */
const keyframe *tspi_key_at(const analysis *work, uint32_t node, size_t tick);

/* The node's world matrix at a tick. NONE gives the identity. */
tsp_mat4 tspi_world_at(const analysis *work, uint32_t node, size_t tick);

/* The node's row in that frame, or NULL. */
const drawn_pose *tspi_drawn_pose(const analysis *work, uint32_t node, size_t frame);

/* The keyframe that stands for the ticks after `last` in which its node has no row. */
keyframe tspi_resting_key(const keyframe *last);

/* detours.c: sets the detours of a keyframe that has keys. `before` is its node's last, or NULL. */
void tspi_set_detours(const analysis *work, const keyframe *before, keyframe *row);

/* rates.c: gives rolling wheels their spin, and drops velocities that do not fit the positions. */
tsp_result tspi_settle_rates(analysis *work, tsp_error *error);

/* conventions.c: refuses times that are too slow or too fast to be seconds. */
tsp_result tspi_require_seconds(const analysis *work, tsp_error *error);

/* Adds the node to the analysis' rate evidence. Returns whether its rates hardly ever fit: contacts
 * and clamps spoil some rates, but only a wrong unit or frame spoils nearly all. */
bool tspi_test_conventions(analysis *work, uint32_t node);

/* Refuses rates that are in another convention, or that leave most fast spin unjudged. */
tsp_result tspi_require_matching_rates(const tsp_checker *checker, const findings *found,
                                       tsp_error *error);

/* build_segments.c: bounds the paths that a correct blend may take, in each tick of each node. */
void tspi_build_segments(analysis *work);

/* rigid_pairs.c: fills in each track's `pairs`. */
tsp_result tspi_find_rigid_pairs(analysis *work, tsp_error *error);

/* stepped.c: sets each track's `stepped` flags, and returns whether any is set. */
bool tspi_find_stepped(analysis *work, delay_model model);

/* parts.c: how many ticks at each end of a part are only context. */
size_t tspi_tick_margin(size_t ticks);

/* These set the frames that this part reports on, and what the next part starts from. */
void tspi_set_report_range(analysis *work);
part_boundary tspi_find_part_boundary(const analysis *work);

/* scan.c: records the outliers of all frames, starting from that delay. */
tsp_result tspi_scan_frames(analysis *work, delay_model model, tsp_error *error);

/* diagnose.c: reports a fault, or sets a note, for every outlier. */
void tspi_diagnose(analysis *work);

/* input_errors.c: refuses traces that look swapped. */
tsp_result tspi_require_ticks_first(const tsp_verdict *verdict, tsp_error *error);

/* Refuses ticks that name no parent, although a faulty node's are relative to another node. */
tsp_result tspi_require_parents(const analysis *work, tsp_error *error);

/* findings.c: adds a symptom to its node's finding, unless another part reports on its frame. */
void tspi_report(analysis *work, symptom sign);

/* Reports jitter of the whole frame. All of it is listed under the first node that is given. */
void tspi_report_jitter(analysis *work, uint32_t node, size_t frame, double seconds);

/* Lists the faults and notes so far. Only the new findings stay in the analysis, in that order. */
tsp_result tspi_list_findings(analysis *work, findings *found, tsp_error *error);

/* curves.c: plots the first faults of each kind or, for a pass, the nodes that move most. */
tsp_result tspi_plot_findings(const analysis *work, findings *found, tsp_error *error);

#endif
