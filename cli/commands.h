/* The subcommands. Each is a file of its own, takes its arguments as main() does, and returns the
 * exit code. To add one, add its line here. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

/* clang-format off */
#if HAS_NET
#define ONLINE_COMMANDS(COMMAND) \
    COMMAND(serve, "run the server of an online race") \
    COMMAND(join, "take part in an online race, with a computer driver")
#else
#define ONLINE_COMMANDS(COMMAND)
#endif

#define COMMANDS(COMMAND) \
    COMMAND(resample, "write the frames between the ticks of a trace") \
    COMMAND(check, "find interpolation faults in the frames that any engine drew") \
    COMMAND(selftest, "run the built-in checks of the interpolator and the recorder") \
    COMMAND(drive, "simulate one vehicle") \
    COMMAND(car, "print a car file") \
    COMMAND(handling, "print a car's handling figures, and plot them") \
    COMMAND(inspect, "say what a model, a track, a tyre file or a car holds") \
    COMMAND(race, "race computer drivers on a track") \
    COMMAND(replay, "play or verify a recorded race") \
    ONLINE_COMMANDS(COMMAND) \
    /* end */
/* clang-format on */

#define DECLARE_COMMAND(name, about) int command_##name(int argc, char **argv);
COMMANDS(DECLARE_COMMAND)

#endif
