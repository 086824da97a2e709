#include <truespin/sound.h>

#include "kit.h"

#include <AL/al.h>
#include <AL/alc.h>
#include <fcntl.h>

#include <unistd.h>

#define SAMPLE_RATE 22050      /* samples a second; each voice is a second long */
#define FULL_VOLUME_DISTANCE 6 /* m; beyond it, volume falls inversely with distance */
#define ENGINE_HZ 100.0        /* the firing rate in the engine's sample */
#define ENGINE_RPM 3000.0F     /* the speed at which four cylinders fire at that rate */

typedef enum voice {
    VOICE_ENGINE,
    VOICE_SQUEAL,
    VOICE_NOISE, /* wind, gravel and the boost */
    VOICE_HORN,
    VOICE_IMPACT, /* the only one that does not loop */
    VOICE_COUNT
} voice;

/* The sound of one car. */
typedef struct car_voices {
    ALuint sources[VOICE_COUNT];
    double tick_end;       /* s of world time, of the last tick */
    float impact;          /* m/s, that tick's hardest impact */
    float impact_fraction; /* when in the tick it happened, from 0 to 1 */
    bool impact_played;
    float late_impact; /* m/s, of one from an earlier tick that no frame has played */
} car_voices;

struct tsp_sound {
    tsp_host host;
    ALCdevice *device;
    ALCcontext *context;
    ALuint buffers[VOICE_COUNT];
    car_voices channels[TSP_SOUND_CHANNELS];
};

static double sine_wave(double hz, double time) {
    return sin(TSP_TAU * hz * time);
}

/* Returns a voice's amplitude at `t` seconds. `noise` is low-pass filtered noise of about ±1. Every
 * frequency is a whole number of hertz, so the one-second loops join without a click. */
static double waveform(voice which, double t, double noise) {
    double sum = 0;
    switch (which) {
    case VOICE_ENGINE:
        /* Sum the harmonics of half the firing rate. The odd ones come from cylinders that differ,
         * and make the engine burble. */
        for (int order = 1; order <= 24; order++) {
            sum += sine_wave(ENGINE_HZ * order / 2, t + 0.001 * order * order) *
                   (order % 2 ? 0.35 : 1) / order;
        }
        return 0.75 * sum + 0.1 * noise * (1 + sine_wave(ENGINE_HZ, t));
    case VOICE_SQUEAL:
        return 0.4 * sine_wave(920, t + 0.0003 * sine_wave(13, t) + 0.00004 * noise) +
               0.2 * sine_wave(1390, t + 0.0002 * sine_wave(29, t)) + 0.15 * noise;
    case VOICE_NOISE:
        return 0.6 * noise;
    case VOICE_HORN:
        return 0.3 * (tanh(3 * sine_wave(349, t)) + tanh(3 * sine_wave(440, t)));
    default:
        return 0.7 * sine_wave(62, t) * exp(-14 * t) + 0.7 * noise * exp(-22 * t) +
               0.12 * (sine_wave(417, t) + sine_wave(683, t)) * exp(-11 * t);
    }
}

static ALCdevice *open_default_device(void) {
#ifdef __linux__
    /* Standard error is silenced during the call, because ALSA prints a page of errors on a machine
     * with no sound device. */
    int saved_stderr = dup(STDERR_FILENO);
    int null_device = open("/dev/null", O_WRONLY);
    dup2(null_device, STDERR_FILENO);
    ALCdevice *device = alcOpenDevice(NULL);
    dup2(saved_stderr, STDERR_FILENO);
    close(null_device);
    close(saved_stderr);
#else
    ALCdevice *device = alcOpenDevice(NULL);
#endif
    return device;
}

/* OpenAL has one current context for the process, and two games may overlap. */
static void make_current(const tsp_sound *sound) {
    if (alcGetCurrentContext() != sound->context) {
        alcMakeContextCurrent(sound->context);
    }
}

static void synthesise(tsp_sound *sound) {
    alGenBuffers(VOICE_COUNT, sound->buffers);
    uint64_t seed = 0;
    for (voice which = 0; which < VOICE_COUNT; which++) {
        int16_t samples[SAMPLE_RATE];
        double noise = 0;
        for (int i = 0; i < SAMPLE_RATE; i++) {
            noise += 0.12 * (8 * tsp_random(&seed) - 4 - noise);
            samples[i] =
                (int16_t)(INT16_MAX * tanh(waveform(which, (double)i / SAMPLE_RATE, noise)));
        }
        alBufferData(sound->buffers[which], AL_FORMAT_MONO16, samples, sizeof samples, SAMPLE_RATE);
    }
}

/* Starts a channel's loops in silence. Each channel starts at another place in them, so that equal
 * cars do not sound as one. */
static void start_channel(tsp_sound *sound, int channel) {
    ALuint *sources = sound->channels[channel].sources;
    alGenSources(VOICE_COUNT, sources);
    for (voice which = 0; which < VOICE_COUNT; which++) {
        alSourcei(sources[which], AL_BUFFER, (ALint)sound->buffers[which]);
        alSourcei(sources[which], AL_LOOPING, which != VOICE_IMPACT);
        alSourcei(sources[which], AL_SAMPLE_OFFSET, which != VOICE_IMPACT ? 2351 * channel : 0);
        alSourcef(sources[which], AL_REFERENCE_DISTANCE, FULL_VOLUME_DISTANCE);
        alSourcef(sources[which], AL_GAIN, 0);
    }
    alSourcePlayv(VOICE_IMPACT, sources);
}

tsp_sound_def tsp_default_sound_def(void) {
    return (tsp_sound_def){.stamp = STAMP(tsp_sound_def), .host = tsp_default_host()};
}

tsp_result tsp_sound_create(const tsp_sound_def *def, tsp_sound **sound, tsp_error *error) {
    tsp_sound_def settings = def ? *def : tsp_default_sound_def();
    TRY(REQUIRE_STAMP(error, &settings, sound_def));
    TRY(tsp_require_host(error, &settings.host));
    tsp_sound *made = tsp_allocate(&settings.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->host = settings.host;
    made->device = settings.device ? settings.device : open_default_device();
    made->context = made->device ? alcCreateContext(made->device, settings.attributes) : NULL;
    if (!made->context) {
        tsp_warn(&made->host, "no-sound", "no sound device was found; going on without sound");
        tsp_sound_destroy(made);
        *sound = NULL;
        return TSP_OK;
    }
    make_current(made);
    alListenerf(AL_GAIN, 0.7F);
    synthesise(made);
    for (int channel = 0; channel < TSP_SOUND_CHANNELS; channel++) {
        start_channel(made, channel);
    }
    *sound = made;
    return TSP_OK;
}

void tsp_sound_destroy(tsp_sound *sound) {
    if (!sound) {
        return;
    }
    if (sound->context) {
        make_current(sound);
        for (int channel = 0; channel < TSP_SOUND_CHANNELS; channel++) {
            alDeleteSources(VOICE_COUNT, sound->channels[channel].sources);
        }
        alDeleteBuffers(VOICE_COUNT, sound->buffers);
        alcMakeContextCurrent(NULL);
        alcDestroyContext(sound->context);
    }
    if (sound->device) {
        alcCloseDevice(sound->device);
    }
    tsp_host host = sound->host;
    tsp_release(&host, sound);
}

/* Returns a channel's voices, ready for OpenAL's calls, or NULL if there is no sound or no such
 * channel. */
static car_voices *voices_of(tsp_sound *sound, int channel) {
    if (!sound || channel < 0 || channel >= TSP_SOUND_CHANNELS) {
        return NULL;
    }
    make_current(sound);
    return &sound->channels[channel];
}

void tsp_sound_tick(tsp_sound *sound, int channel, const tsp_drawn_car *car) {
    car_voices *voices = voices_of(sound, channel);
    if (!voices) {
        return;
    }
    /* With run-ahead a tick comes several times, and its last version counts. */
    if (tsp_world_time(car->world) != voices->tick_end) {
        voices->tick_end = tsp_world_time(car->world);
        voices->late_impact =
            fmaxf(voices->late_impact, voices->impact_played ? 0 : voices->impact);
        voices->impact_played = false;
    }
    voices->impact = 0;
    size_t count;
    const tsp_vehicle_event *events = tsp_vehicle_events(car->vehicle, &count);
    for (size_t i = 0; i < count; i++) {
        bool bang = events[i].kind == TSP_VEHICLE_IMPACT || events[i].kind == TSP_VEHICLE_LANDING;
        if (bang && events[i].size > voices->impact) {
            voices->impact = events[i].size;
            voices->impact_fraction = events[i].fraction;
        }
    }
}

static void set_gain_and_pitch(const car_voices *voices, voice which, float gain, float pitch) {
    alSourcef(voices->sources[which], AL_GAIN, fminf(gain, 1));
    alSourcef(voices->sources[which], AL_PITCH, fmaxf(pitch, 0.05F));
}

static void silence(const car_voices *voices) {
    for (voice which = 0; which < VOICE_COUNT; which++) {
        alSourcef(voices->sources[which], AL_GAIN, 0);
    }
}

void tsp_sound_silence(tsp_sound *sound) {
    for (int channel = 0; sound && channel < TSP_SOUND_CHANNELS; channel++) {
        silence(voices_of(sound, channel));
    }
}

void tsp_sound_update(tsp_sound *sound, int channel, const tsp_drawn_car *car, tsp_sound_mix mix) {
    car_voices *voices = voices_of(sound, channel);
    if (!voices) {
        return;
    }
    if (!(mix.time_scale > 0)) {
        silence(voices);
        return;
    }
    /* OpenAL's listener faces −Z, with +X to the right. */
    for (voice which = 0; which < VOICE_COUNT; which++) {
        alSource3f(voices->sources[which], AL_POSITION, -mix.offset.x, mix.offset.y, -mix.offset.z);
    }
    float slowed = sqrtf(mix.time_scale);
    float speed = tsp_drawn_car_dial(car, TSP_DIAL_SPEED);
    float boost = tsp_drawn_car_dial(car, TSP_DIAL_BOOST);
    float squeal = fminf(tsp_drawn_car_dial(car, TSP_DIAL_SQUEAL) / 8, 1);
    float gravel = tsp_drawn_car_dial(car, TSP_DIAL_LOOSE) * fminf(speed / 15, 1);

    /* A slow-turning engine is a large one, with more cylinders. */
    float cylinders = car->file.vehicle.engine.max_rpm < 4500 ? 1.5F : 1;
    set_gain_and_pitch(voices, VOICE_ENGINE,
                       0.25F + 0.35F * tsp_drawn_car_dial(car, TSP_DIAL_THROTTLE),
                       slowed * cylinders * tsp_drawn_car_dial(car, TSP_DIAL_RPM) / ENGINE_RPM);
    set_gain_and_pitch(voices, VOICE_SQUEAL, 0.35F * squeal, slowed * (0.9F + 0.2F * squeal));
    set_gain_and_pitch(voices, VOICE_NOISE, speed / 200 + 0.3F * gravel + 0.4F * boost,
                       slowed * (0.7F + speed / 60 - 0.4F * gravel + boost));
    set_gain_and_pitch(voices, VOICE_HORN, mix.horn ? 0.7F : 0,
                       slowed * (car->file.vehicle.chassis.mass > 3000 ? 0.6F : 1));
    bool due = voices->impact > 0 && !voices->impact_played && mix.alpha >= voices->impact_fraction;
    float impact = fmaxf(voices->late_impact, due ? voices->impact : 0);
    if (impact > 0) {
        set_gain_and_pitch(voices, VOICE_IMPACT, impact / 10,
                           slowed * (1.2F - fminf(impact / 40, 0.5F)));
        alSourcePlay(voices->sources[VOICE_IMPACT]);
        voices->impact_played |= due;
        voices->late_impact = 0;
    }
}
