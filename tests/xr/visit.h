/* A visit to the test runtime, through the real loader and the validation layer. */
#ifndef XR_VISIT_H
#define XR_VISIT_H

#include "headset.h"
#include "support/check.h"
#include "support/files.h"

#include <truespin/mesh.h>

/* Sets the environment up for this process and those that it starts, on a private display, and
 * empties the log. runtime/runtime.h has the words of a script. */
void visit_begin(const char *script);

/* The runtime's log, once neither it nor the validation layer is seen to hold a complaint. */
const char *visit_log(void);

int count_of(const char *text, const char *part);

/* The last picture handed over, top row first: 0 is the screen or the left eye. */
tsp_image handed_picture(int number, int width, int height);

#endif
