#include "resolution.h"

#include "base/scalar.h"

#include <math.h>

/* Frame times in seconds. The scale stays as it is between the first two, so that it does not
 * oscillate. Outside them, it is set to reach the third. */
#define TOO_SLOW (1.0 / 30)
#define TOO_FAST (1.0 / 50)
#define TARGET_TIME (1.0 / 36)

#define MIN_PIXELS (512 * 288)

/* The scale is reviewed after at least this many frames and this much time. */
#define REVIEW_FRAMES 3
#define REVIEW_SECONDS 0.4

float tspi_resolution_update(tsp_resolution_scaler *scaler, double seconds, double pixels) {
    /* Judge by the fastest frame, as a slow one may have compiled a shader or loaded a car. */
    scaler->fastest = scaler->frames++ == 0 ? seconds : fmin(scaler->fastest, seconds);
    scaler->seconds += seconds;
    double scale = scaler->scale;
    if (scaler->frames >= REVIEW_FRAMES && scaler->seconds >= REVIEW_SECONDS) {
        if (scaler->fastest > TOO_SLOW || scaler->fastest < TOO_FAST) {
            scale *= sqrt(TARGET_TIME / scaler->fastest);
        }
        *scaler = (tsp_resolution_scaler){0};
    }
    return scaler->scale = (float)dclamp(scale, sqrt(MIN_PIXELS / pixels), 1);
}
