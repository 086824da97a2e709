/* A study is one visual test of Truck Town. It plays the same drive at each tick rate and frame
 * rate. Each of those runs is a take, and each picture rendered from a take is a shot. A gauge
 * measures one quantity in a shot. Its reading must agree with the true value, and with the
 * reference take, which is ticked at 60. Each gauge lists the faults that it should detect, and a
 * second test injects them to prove that it does. */
#ifndef VISUAL_STUDY_H
#define VISUAL_STUDY_H

#include <truespin/camera.h>
#include <truespin/clock.h>
#include <truespin/particles.h>
#include <truespin/pixels.h>

#include "support/check.h"
#include "truck_town/game.h"

#define MAX_SHOTS 8
#define MAX_GAUGES 4
#define MAX_FAULTS 3
#define STEP_RATE 60
#define MAX_STEPS (20 * STEP_RATE)

typedef struct study study;
typedef struct take take;

/* A deliberate drawing error. It is injected from outside the game, whose code is not changed. */
typedef struct fault {
    const char *name;
    int tick_rate;              /* at which it is injected */
    tsp_method method;          /* the scene's */
    bool unblended;             /* frames show the latest tick */
    void (*frame)(take *drive); /* corrupts each frame, after game_update() */
} fault;

/* One picture of a take. */
typedef struct shot {
    double time; /* s of the drive */
    tsp_capture *picture;
    const tsp_capture *expected; /* the same instant of the drive ticked at 60 */
    tsp_ring ring;               /* where to look for spokes */
    uint32_t id;                 /* the node that has those spokes */
} shot;

/* The simulated state of the player's car at one time. */
typedef struct car_sample {
    double speed;       /* m/s */
    double distance;    /* m */
    double wheel_angle; /* rad that wheel 0 has turned, whole turns included */
    double wheel_rise;  /* m from the chassis' origin up to that wheel's middle */
} car_sample;

/* One drive, at one tick rate and one frame rate. */
struct take {
    const study *plan;
    const fault *injected; /* never NULL */
    game *play;
    tsp_drawn_car *car; /* the player's */
    int frame_rate;
    tsp_clock clock;
    double time; /* s of the drive that this frame shows */
    car_sample steps[MAX_STEPS];
    size_t step_count;
    shot shots[MAX_SHOTS];

    tsp_mat4 *matrices; /* the game's frame, for faults to change */
    /* For the hooks of studies and faults; each take has new ones. */
    tsp_camera camera;
    tsp_particles *particles;
    tsp_emitter emitter;
    tsp_chase chase;
    struct {
        uint64_t tick;
        tsp_view view;
        tsp_sky sky;
        tsp_mat4 *matrices;
    } held; /* values that a fault keeps from an earlier frame */
};

typedef struct reading {
    double value;  /* from pictures alone; NaN if they do not show it, which fails */
    double truth;  /* from geometry or the simulation */
    double period; /* values that differ by a multiple of it are equal; 0 for none */
} reading;

typedef enum truth_kind {
    TRUTH_EXACT,   /* the value must equal `truth` */
    TRUTH_SHIFTED, /* equal up to an offset that depends on the art; the first reference shot gives
                      it */
    TRUTH_UNKNOWN  /* there is no true value; compare only with the reference take */
} truth_kind;

typedef struct gauge {
    const char *name; /* with its unit */
    reading (*read)(const take *drive, const shot *seen);
    double limit; /* the largest error allowed, set by the picture's resolution */
    /* The acceleration, in units/s², that the quantity may have between two ticks without either
     * recording it. It adds hidden_acceleration × tick² / 8 to the limit. */
    double hidden_acceleration;
    const fault *faults[MAX_FAULTS]; /* at least one */
    truth_kind truth;
} gauge;

struct study {
    struct {
        const char *car;
        const char *scene;
        float speed; /* m/s at the start */
    } route;
    struct {
        int width, height;
    } size;
    struct {
        double start; /* s to the first picture */
        double gap;   /* s between pictures, to the nearest frame; no multiple of a tick */
        int count;
    } times;
    bool traffic;
    tsp_daytime daytime;
    tsp_camera_kind camera;
    bool blurs;         /* spin blur is on, so the pictures depend on the frame rate */
    tsp_driver *driver; /* its `user` is the study; NULL leaves the car on the game's tour */
    /* If not NULL, `times` count from the first step after which this holds. */
    bool (*cue)(const tsp_vehicle *car);
    /* Hooks, which may be NULL. `act` is called once, between the two ticks at `act_time`. */
    double act_time;
    void (*act)(take *drive);
    void (*step)(take *drive, double time); /* inside the tick, after each step */
    void (*tick)(take *drive);              /* after each tick */
    void (*frame)(take *drive);             /* before each game_update() */
    /* Aims the game's pass, and may queue more for it. */
    void (*stage)(take *drive, shot *seen, tsp_pass *pass);
    gauge gauges[MAX_GAUGES];
};

/* The two entries of RUN_TESTS for a study. */
#define STUDY_TESTS(plan)                                                                          \
    STUDY_TEST(plan, "", study_passes_at_every_rate),                                              \
        STUDY_TEST(plan, "_fails_with_each_fault", study_fails_with_each_fault)
#define STUDY_TEST(it, suffix, test)                                                               \
    {                                                                                              \
        .name = #it suffix, .test_func = (test), .initial_state = &(named_study) {                 \
            .name = #it, &(it)                                                                     \
        }                                                                                          \
    }

typedef struct named_study {
    const char *name;
    const study *plan;
} named_study;

void study_passes_at_every_rate(void **state);
void study_fails_with_each_fault(void **state);

/* take.c */

/* Plays the study's drive, and keeps its pictures. `flaw` may be NULL. */
take *take_film(const study *plan, int tick_rate, int frame_rate, const fault *injected);
void take_destroy(take *drive);

/* The car at a time that has been simulated. */
car_sample take_car_at(const take *drive, double time);

/* Queues a matt ball of radius 1, scaled and placed by a pose. */
void draw_ball(tsp_pose pose, tsp_color color, uint32_t id);

#endif
