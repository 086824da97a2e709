/* Dynamic resolution: lowers the resolution to keep up the frame rate when rendering in
 * software. */
#ifndef KIT_RESOLUTION_H
#define KIT_RESOLUTION_H

#include <truespin/loop.h>

/* Records that a frame took `seconds` to render in a window of `pixels` pixels, and returns the
 * scale for the next frame. */
float tspi_resolution_update(tsp_resolution_scaler *scaler, double seconds, double pixels);

#endif
