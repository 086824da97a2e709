#include "drive_plot.h"

#include <truespin/app/app.h>

#include "base/memory.h"
#include "text/plot.h"

enum {
    MOST_POINTS = 40000
};

/* The numbers of a point. The last three are there for each wheel. */
enum {
    TIME,
    SPEED,
    WANTED,
    RIM_SPEED,
    SLIP_RATIO,
    SLIP_ANGLE,
    PER_WHEEL = 3
};

static size_t stride_of(const drive_plot *plot) {
    return RIM_SPEED + PER_WHEEL * (size_t)tsp_vehicle_wheel_count(plot->vehicle);
}

drive_plot drive_plot_start(const tsp_vehicle *vehicle, const tsp_cycle *cycle, double seconds) {
    return (drive_plot){.vehicle = vehicle, .cycle = cycle, .gap = seconds / MOST_POINTS};
}

void drive_plot_step(drive_plot *plot, double time) {
    size_t stride = stride_of(plot);
    if (plot->count > 0 && time < plot->points[(plot->count - 1) * stride + TIME] + plot->gap) {
        return;
    }
    tsp_host host = tsp_default_host();
    if (!RESERVE(&host, plot->points, plot->capacity, (plot->count + 1) * stride)) {
        app_require(TSP_NO_MEMORY, NULL);
    }
    double *point = plot->points + plot->count++ * stride;
    point[TIME] = time;
    point[SPEED] = tsp_vehicle_get_state(plot->vehicle).speed;
    point[WANTED] = plot->cycle ? tsp_cycle_speed(plot->cycle, time) : NAN;
    /* Slip is a ratio to the speed, so it says nothing near a standstill. */
    bool moving = fabs(point[SPEED]) > 0.5;
    for (int i = 0; i < tsp_vehicle_wheel_count(plot->vehicle); i++, point += PER_WHEEL) {
        tsp_wheel_state wheel = tsp_vehicle_get_wheel(plot->vehicle, i);
        bool slips = moving && wheel.load > 0;
        point[RIM_SPEED] = wheel.omega * wheel.radius;
        point[SLIP_RATIO] = slips ? fmaxf(-2, fminf(wheel.slip_ratio, 2)) : NAN;
        /* Round it, so that the noise of a straight drive does not fill the plot. */
        point[SLIP_ANGLE] = slips ? round(1000 * wheel.slip_angle / TSP_DEGREE) / 1000 : NAN;
    }
}

static tsp_series series_of(const drive_plot *plot, const char *name, size_t number) {
    return (tsp_series){.name = name,
                        .x = plot->points + TIME,
                        .y = plot->points + number,
                        .count = plot->count,
                        .stride = stride_of(plot)};
}

void drive_plot_finish(drive_plot *plot, FILE *stream) {
    size_t wheels = (size_t)tsp_vehicle_wheel_count(plot->vehicle);
    tsp_series speeds[] = {series_of(plot, "car", SPEED), series_of(plot, "cycle", WANTED)};
    speeds[1].stroke = STROKE_DASHES;
    char names[TSP_MAX_WHEELS][32];
    tsp_series of_wheels[PER_WHEEL][TSP_MAX_WHEELS];
    for (size_t wheel = 0; wheel < wheels; wheel++) {
        snprintf(names[wheel], sizeof names[wheel], "wheel%zu", wheel);
        for (size_t part = 0; part < PER_WHEEL; part++) {
            of_wheels[part][wheel] =
                series_of(plot, names[wheel], RIM_SPEED + PER_WHEEL * wheel + part);
        }
    }
    const tsp_plot plots[] = {
        {"Speed", "time, s", "m/s", speeds, plot->cycle ? 2 : 1, false},
        {"Wheel speed at the rim", "time, s", "m/s", of_wheels[0], wheels, false},
        {"Slip ratio", "time, s", "cut off at ±2", of_wheels[1], wheels, false},
        {"Slip angle", "time, s", "degrees", of_wheels[2], wheels, false},
    };
    tsp_write_plots(stream, plots, COUNT_OF(plots));
    tsp_host host = tsp_default_host();
    tsp_release(&host, plot->points);
}
