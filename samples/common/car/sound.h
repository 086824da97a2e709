/* The player's car as heard: engine, tyres, wind, horn and impacts, all synthesised. */
#ifndef COMMON_CAR_SOUND_H
#define COMMON_CAR_SOUND_H

#include "car.h"

#include <AL/alc.h>

typedef struct sound sound;

/* The default device; or NULL, after one line on standard error. */
ALCdevice *sound_find_device(void);

/* Takes over a device. Without one it returns NULL, which the
 * other calls take for silence. `attributes` may be NULL. */
sound *sound_open(ALCdevice *device, const ALCint *attributes);
void sound_close(sound *mixer);

/* Notes the impacts of the tick that has just run. */
void sound_tick(sound *mixer, const sample_car *car);

/* Follows the car's dials, and plays each impact when `alpha` reaches it. A `time_scale` under 1
 * lowers all pitches, and 0 is silence. */
void sound_update(sound *mixer, const sample_car *car, float alpha, float time_scale, bool horn);

#endif
