/* Estimates which instant the frames show, from a sample of the drawn poses that move.
 *
 * The cost of a pose is the logarithm of its distance from its segment. This robust loss has a wide
 * basin and a sharp minimum, and a faulty pose, which costs about the same at every delay, does not
 * bias it. Rotations repeat, so positions are used first wherever any move. */
#ifndef CHECK_DELAY_H
#define CHECK_DELAY_H

#include "observation.h"

/* The simulation instant that a frame shows, under that delay model. */
double tspi_instant(const analysis *work, delay_model model, size_t frame);

/* tspi_observe() at the instant that the model and the node's own delay give. */
static inline bool observe_at_delay(const analysis *work, const drawn_pose *row, delay_model model,
                                    observation *obs) {
    double instant = tspi_instant(work, model, row->frame) - work->tracks[row->node].own_delay;
    return tspi_observe(work, row, instant, obs);
}

/* Whether one trace ends before the other begins, by their own clocks. */
bool tspi_clocks_are_apart(const analysis *work);

/* The delay that fits the whole trace best; or `first`, if that is given and nothing shows one. */
delay_model tspi_find_delay(const analysis *work, const delay_model *first);

/* How many frames tspi_find_new_delay() looks at. */
size_t tspi_delay_window(const analysis *work);

/* If the frames from `first` on no longer fit the model, looks for a delay that they do fit, and
 * returns whether it changed the model. `last_instant` is that of the last frame that moved. */
bool tspi_find_new_delay(const analysis *work, size_t first, double last_instant,
                         delay_model *model);

/* Reads from the outliers by how many s each node is steadily late. Returns whether any is. */
bool tspi_find_own_delays(const analysis *work, float *delays);

#endif
