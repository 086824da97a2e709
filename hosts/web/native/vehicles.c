/* The kernel for up to four vehicles saves a microsecond a step, and is 14 kB of the download. The
 * linker takes this in its place. The two kernels give identical results. */
#include "vehicle_model/block.h"

void tspi_step_few_baseline(block *cars, block_io *io, float seconds, tsp_vec3 gravity) {
    tspi_step_many_baseline(cars, io, seconds, gravity);
}
