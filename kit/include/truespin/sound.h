/** @file
 *  Synthesised sound for cars: engine, tyres, wind, horn and impacts. It plays through OpenAL. */
#ifndef TRUESPIN_SOUND_H
#define TRUESPIN_SOUND_H

#include <truespin/drawn_car.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most cars that are heard at once. Each has a channel, numbered from 0. */
#define TSP_SOUND_CHANNELS 8

/** The sound of a game. The calls that play it do nothing for NULL, so a game can go on without. */
typedef struct tsp_sound tsp_sound;

/** The settings of the sound. */
typedef struct tsp_sound_def {
    tsp_stamp stamp; /**< see tsp_stamp */
    tsp_host host;   /**< memory, and the warning "no-sound" */
    void *device;    /**< an open ALCdevice, which it then owns; NULL for the default device */
    const int *attributes; /**< for alcCreateContext(), or NULL */
} tsp_sound_def;

/** How a car is heard in one frame. */
typedef struct tsp_sound_mix {
    float alpha;      /**< the fraction of the last tick that is drawn */
    float time_scale; /**< under 1 it lowers every pitch, and 0 is silence */
    bool horn;        /**< whether it sounds */
    tsp_vec3 offset; /**< m from the listener, in the listener's frame; zero for the player's car */
} tsp_sound_mix;

/** The default settings. */
TSP_API tsp_sound_def tsp_default_sound_def(void);

/** Starts the sound. `def` may be NULL. Without a device it emits a warning, and gives NULL. */
TSP_API tsp_result tsp_sound_create(const tsp_sound_def *def, tsp_sound **sound, tsp_error *error);

/** Stops the sound, and closes its device. */
TSP_API void tsp_sound_destroy(tsp_sound *sound);

/** Remembers a car's hardest impact in the tick that has just run, for tsp_sound_update(). */
TSP_API void tsp_sound_tick(tsp_sound *sound, int channel, const tsp_drawn_car *car);

/** Sets volumes and pitches from a car's dials, and plays an impact once the picture reaches it. */
TSP_API void tsp_sound_update(tsp_sound *sound, int channel, const tsp_drawn_car *car,
                              tsp_sound_mix mix);

/** Silences every channel until its next update. */
TSP_API void tsp_sound_silence(tsp_sound *sound);

#ifdef __cplusplus
}
#endif
#endif
