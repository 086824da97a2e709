/* Trades sharpness for frame rate, in a window that the processor draws. */
#ifndef COMMON_RESOLUTION_H
#define COMMON_RESOLUTION_H

/* Start from {.share = 1}. */
typedef struct resolution_governor {
    float share;    /* of the window's width and height, at which the scene is drawn */
    int frames;     /* timed since the last decision */
    double seconds; /* that they took */
    double fastest; /* s */
} resolution_governor;

/* Takes the time that a picture took in a window of that many pixels, and gives the next share. */
float resolution_follow(resolution_governor *governor, double seconds, double pixels);

#endif
