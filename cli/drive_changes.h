/* The changes that `truespin drive --change` makes to its car on the way. */
#ifndef CLI_DRIVE_CHANGES_H
#define CLI_DRIVE_CHANGES_H

#include <truespin/app/app.h>

#include <truespin/vehicle.h>

typedef struct drive_changes {
    struct {
        double time;
        const char *setting;                                /* SECTION.KEY=VALUE */
    } items[sizeof((app_list *)0)->items / sizeof(char *)]; /* in order of time */
    size_t count, done;
} drive_changes;

/* Reads the options, and tries them on a spare vehicle, so that a bad one ends the program before
 * the drive begins. */
void drive_changes_read(drive_changes *changes, const app_list *options, const tsp_vehicle_def *def,
                        double seconds);

/* Makes the changes that are due at `time`. */
void drive_changes_apply(drive_changes *changes, tsp_vehicle *vehicle, double time);

#endif
