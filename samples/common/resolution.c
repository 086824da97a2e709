#include "resolution.h"

#include "base/scalar.h"

#include <math.h>

/* Between the two, nothing changes, so that the picture does not pump. */
#define TOO_SLOW (1.0 / 30) /* s a picture */
#define TIME_TO_SPARE (1.0 / 50)
#define GOAL (1.0 / 36)

#define LEAST_PIXELS (512 * 288)
#define TRIAL_FRAMES 3
#define TRIAL_SECONDS 0.4

float resolution_follow(resolution_governor *governor, double seconds, double pixels) {
    /* The fastest frame counts, as a slow one may have compiled a shader or loaded a car. */
    governor->fastest = governor->frames++ == 0 ? seconds : fmin(governor->fastest, seconds);
    governor->seconds += seconds;
    double share = governor->share;
    if (governor->frames >= TRIAL_FRAMES && governor->seconds >= TRIAL_SECONDS) {
        if (governor->fastest > TOO_SLOW || governor->fastest < TIME_TO_SPARE) {
            share *= sqrt(GOAL / governor->fastest);
        }
        *governor = (resolution_governor){0};
    }
    return governor->share = (float)dclamp(share, sqrt(LEAST_PIXELS / pixels), 1);
}
