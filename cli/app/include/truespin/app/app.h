/* What all our programs do alike: options, help, exit codes, summaries and progress.
 *
 * Unlike the libraries, this prints, and ends the program. Outputs that were not committed leave
 * nothing behind when it does. */
#ifndef APP_APP_H
#define APP_APP_H

#include <truespin/trace.h>

#include <jansson.h>

enum {
    APP_SUCCESS = 0,
    APP_NEGATIVE = 1, /* the command ran, and its verdict is negative */
    APP_BAD_INPUT = 2
};

/* What an option's `target` points to. */
typedef enum app_kind {
    APP_FLAG,    /* bool */
    APP_TEXT,    /* const char * */
    APP_JOINED,  /* const char *: all that is given, with commas between; "" for nothing */
    APP_INPUT,   /* const char *: a file that is read, or a name that may be one */
    APP_OUTPUT,  /* const char *: a file that is written; it may be no input or other output */
    APP_NUMBER,  /* double, from `low` to `high` */
    APP_INTEGER, /* int, from `low` to `high` */
    APP_POINT,   /* double[3], as X,Y,Z, each from `low` to `high` */
    APP_SIZE,    /* int[2], as WxH, each from `low` to `high` */
    APP_METHOD,  /* tsp_method */
    APP_LIST     /* app_list: it may be repeated */
} app_kind;

typedef struct app_list {
    const char *items[256];
    size_t count;
} app_list;

/* A target keeps its value unless the option is given, and --help shows that value as the default
 * unless it is NULL, NaN or out of range. */
typedef struct app_option {
    const char *name;  /* without the dashes; NULL for an operand */
    const char *value; /* "FILE" in "--out FILE"; an operand in [brackets] may be left out */
    const char *help;
    app_kind kind;
    void *target;
    double low;
    double high;
} app_option;

/* Initialisers of app_option. */
#define APP_OPTION(name, value, kind, target, help)                                                \
    { name, value, help, kind, target, 0, 0 }
#define APP_RANGE(name, value, kind, target, low, high, help)                                      \
    { name, value, help, kind, target, low, high }
#define APP_JSON_OPTION(flag)                                                                      \
    APP_OPTION("json", NULL, APP_FLAG, flag, "print the summary as one JSON value")
#define APP_SET_OPTION(list)                                                                       \
    APP_OPTION("set", "SECTION.KEY=VALUE", APP_LIST, list, "override a key of the car; repeatable")
#define APP_FPS_OPTION(fps) APP_RANGE("fps", "N", APP_NUMBER, fps, 0.001, 100000, "frames a second")
#define APP_METHOD_OPTION(method)                                                                  \
    APP_OPTION("method", "NAME", APP_METHOD, method, "spin, linear, slerp or step")

/* The options that take other engines' conventions into a tsp_trace_def. */
#define APP_TRACE_OPTIONS(def)                                                                     \
    APP_OPTION("degrees", NULL, APP_FLAG, &(def)->degrees, "wx, wy, wz and spin are in degrees"),  \
        APP_OPTION("z-up", NULL, APP_FLAG, &(def)->z_up, "+Z is up (Blender, Unreal)"),            \
        APP_OPTION("left-handed", NULL, APP_FLAG, &(def)->left_handed,                             \
                   "the axes are left-handed (Unity, Unreal)"),                                    \
        APP_OPTION("w-first", NULL, APP_FLAG, &(def)->w_first, "qx,qy,qz,qw hold w,x,y,z"),        \
        APP_RANGE("length-unit", "M", APP_NUMBER, &(def)->metres, 1e-9, 1e9,                       \
                  "metres in a unit of length: 0.01 for cm"),                                      \
        APP_RANGE("time-unit", "S", APP_NUMBER, &(def)->seconds, 1e-9, 1e9,                        \
                  "seconds in a unit of time: 0.001 for ms"),                                      \
        APP_OPTION("columns", "OURS=THEIRS,...", APP_JOINED, &(def)->columns,                      \
                   "other column names, as in time=t,node=id; repeatable")

typedef struct app_usage {
    const char *name;          /* "truespin drive" */
    const char *about;         /* a sentence or two */
    const char *examples;      /* whole lines, indented by two spaces */
    const app_option *options; /* up to one that is all zeros */
} app_usage;

/* Sets the options' targets. Ends the program after --help or --version, or on a mistake. */
void app_parse(const app_usage *usage, int argc, char **argv);

/* Returns the index, under `count`, whose name is the option's text, or else ends the program. */
int app_choose(const char *option, const char *text, const char *(*name_of)(int), int count);

/* A tsp_file_hook for files that an input refers to, such as a model's textures. It ends the
 * program if an output would overwrite one. app_parse() checks the options' own inputs. */
void app_protect_input(void *user, const char *path);

/* Ends the program unless a --shot file is named as a PNG file and can be written. The picture is
 * saved last, so this avoids wasting a whole run. */
void app_require_shot_path(const char *path);

/* What follows the last folder of a path. */
const char *app_file_name(const char *path);

/* Whether an output, which may be NULL, is "-": standard output. */
bool app_is_piped(const char *path);

/* Prints one line to standard error. */
__attribute__((format(printf, 1, 2))) void app_note(const char *format, ...);

/* The same, and ends the program with APP_BAD_INPUT. */
__attribute__((noreturn, format(printf, 1, 2))) void app_fail(const char *format, ...);

/* The same with the error's message, if `result` is a failure. A NULL `error` stands for
 * tsp_last_error(). */
void app_require(tsp_result result, const tsp_error *error);

/* The default host, with warnings on standard error. */
tsp_host app_host(void);

/* The same, with that many threads. Call it once at most. */
tsp_host app_threaded_host(int threads);

/* Prints a JSON object to standard output, as JSON or laid out for people, and frees it. */
void app_print_summary(json_t *summary, bool as_json);

/* For json_pack's "o": a number with a float's digits and no more, or null if it is not finite;
 * a list of three; a hash as 16 hexadecimal digits. */
json_t *app_json_number(double number);
json_t *app_json_point(tsp_vec3 point);
json_t *app_json_hash(uint64_t hash);

/* Shows how far long work is, if standard error is a terminal. It is cheap: call it often. A
 * fraction of 0 means not known, and 1 clears the line. */
void app_progress(const char *doing, double fraction);

/* Ends the program with APP_BAD_INPUT if standard output could not be written; otherwise returns
 * `status`. For the end of main(). */
int app_finish(int status);

/* Makes standard output binary and the console UTF-8. app_parse() calls it. */
void app_prepare_process(void);

/* Creates an empty file that is removed when the program ends, and returns its path. A program may
 * have one. */
const char *app_temporary_file(const char *name);

/* Ends the program without exit(), in which a leak checker would report all that is still held. */
__attribute__((noreturn)) void app_exit_at_once(int status);

#endif
