/* The headset that the test runtime pretends to be. */
#ifndef XR_HEADSET_H
#define XR_HEADSET_H

#define EYE_WIDTH 192
#define EYE_HEIGHT 160
#define EYE_DISTANCE 0.064F /* m */
#define FRAME_NANOSECONDS 12500000

/* Tangents of the frustum, which is wider on the outer side and below, as real ones are. Its
 * shape is not the picture's, so its pixels are not square. */
#define TAN_OUTER 0.6F
#define TAN_INNER 0.4F
#define TAN_UP 0.4F
#define TAN_DOWN 0.5F

/* The head, once the script has turned it: rad to the left, and m up. */
#define HEAD_YAW 0.15F
#define HEAD_RISE 0.1F

#endif
