/* Messages, progress and summaries. */
#include "base/wall_time.h"
#include <truespin/app/app.h>

#include "text/number.h"
#include "text/words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Work shorter than this shows no progress, and the line changes no more often. */
static const double PROGRESS_SECONDS = 0.25;

static struct {
    double due; /* s; 0 before the first call, and infinite without a terminal */
    bool shown;
} progress;

static void clear_progress(void) {
    if (progress.shown) {
        fputs("\r\033[K", stderr);
        progress.shown = false;
    }
}

void app_progress(const char *doing, double fraction) {
    if (fraction >= 1 || isinf(progress.due)) {
        clear_progress();
        return;
    }
    double now = wall_time();
    if (progress.due == 0) {
        progress.due = isatty(STDERR_FILENO) ? now + PROGRESS_SECONDS : INFINITY;
    } else if (now >= progress.due) {
        fprintf(stderr, fraction > 0 ? "\r%s: %d%%" : "\r%s...", doing, (int)(100 * fraction));
        progress.due = now + PROGRESS_SECONDS;
        progress.shown = true;
    }
}

__attribute__((format(printf, 1, 0))) static void print_line(const char *format,
                                                             va_list arguments) {
    char message[2 * sizeof(tsp_error)];
    vsnprintf(message, sizeof message, format, arguments);
    clear_progress();
    tsp_write_plain_text(stderr, message);
    putc('\n', stderr);
}

void app_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void app_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    app_exit_at_once(APP_BAD_INPUT);
}

void app_require(tsp_result result, const tsp_error *error) {
    if (result != TSP_OK) {
        error = error ? error : tsp_last_error();
        app_fail("%s", error->result == result ? error->message : tsp_result_text(result));
    }
}

static void print_warning(void *user, const char *name, const char *message) {
    (void)user;
    bool is_warning = strcmp(name, "telemetry") != 0 && strcmp(name, "error") != 0;
    app_note("%s: %s", is_warning ? "warning" : name, message);
}

tsp_host app_host(void) {
    tsp_host host = tsp_default_host();
    host.warn = print_warning;
    return host;
}

int app_finish(int status) {
    clear_progress();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        app_fail("standard output: cannot be written: %s", strerror(errno));
    }
    return status;
}

json_t *app_json_number(double number) {
    double shortened;
    return tsp_parse_number(tsp_format_number(number, 7).text, &shortened, NULL)
               ? json_real(shortened)
               : json_null();
}

json_t *app_json_point(tsp_vec3 point) {
    return json_pack("[ooo]", app_json_number(point.x), app_json_number(point.y),
                     app_json_number(point.z));
}

json_t *app_json_hash(uint64_t hash) {
    return json_sprintf("%016" PRIx64, hash);
}

/* A value on one line. */
static void print_value(json_t *value) {
    const char *gap = "";
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_object(value)) {
        json_object_foreach(value, key, item) {
            printf("%s%s ", gap, key);
            print_value(item);
            gap = "   ";
        }
    } else if (json_array_size(value) > 0) {
        json_array_foreach(value, index, item) {
            fputs(index ? ", " : "", stdout);
            print_value(item);
        }
    } else if (json_is_string(value)) {
        tsp_write_plain_text(stdout, json_string_value(value));
    } else if (json_is_number(value)) {
        fputs(tsp_format_number(json_number_value(value), json_is_real(value) ? 6 : 15).text,
              stdout);
    } else {
        fputs(json_is_true(value) ? "yes" : json_is_false(value) ? "no" : "none", stdout);
    }
}

/* Prints one line for each key, and one for each object in a list. */
static void print_for_people(json_t *summary) {
    const char *key;
    json_t *value;
    int width = 0;
    json_object_foreach(summary, key, value) {
        width = (int)strlen(key) > width ? (int)strlen(key) : width;
    }
    json_object_foreach(summary, key, value) {
        bool listed = json_is_object(json_array_get(value, 0));
        for (size_t i = 0; i < (listed ? json_array_size(value) : 1); i++) {
            printf("%-*s  ", width, i == 0 ? key : "");
            print_value(listed ? json_array_get(value, i) : value);
            putchar('\n');
        }
    }
}

void app_print_summary(json_t *summary, bool as_json) {
    if (!summary) {
        app_fail("the summary could not be made: memory ran out, or a name is not UTF-8");
    }
    clear_progress();
    if (as_json) {
        json_dumpf(summary, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        print_for_people(summary);
    }
    json_decref(summary);
}
