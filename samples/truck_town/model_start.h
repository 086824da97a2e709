/* Where a car starts in a world that is a model. */
#ifndef TRUCK_TOWN_MODEL_START_H
#define TRUCK_TOWN_MODEL_START_H

#include <truespin/model.h>
#include <truespin/vehicle.h>

/* At a node that is named for it, or else on top of the model's middle. The model is ground in
 * `world` already. */
tsp_placement model_start(const tsp_model *model, const tsp_world *world);

#endif
