#include "messages.h"

#include "hud/style.h"

#include <stdarg.h>

#define NOTICE_SECONDS 2.5
#define WARNING_SECONDS 8
#define WRAP_COLUMN 56 /* a notice wraps at the first space after this */

static void show(tsp_loop *loop, const char *text, double seconds, bool is_error) {
    tsp_notice *notice = &loop->notice;
    *notice = (tsp_notice){.until = loop->elapsed + seconds, .is_error = is_error};
    snprintf(notice->text, sizeof notice->text, "%s", text);
    char *line = notice->text;
    for (char *space = line; (space = strchr(space + 1, ' '));) {
        if (space - line > WRAP_COLUMN) {
            *(line = space) = '\n';
        }
    }
}

__attribute__((format(printf, 2, 3))) void tsp_loop_notify(tsp_loop *loop, const char *format,
                                                           ...) {
    char text[sizeof loop->notice.text];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    show(loop, text, NOTICE_SECONDS, false);
}

void tsp_loop_show_error(tsp_loop *loop, const tsp_error *error) {
    show(loop, error->message, INFINITY, true);
    tsp_warn(&loop->def.host, "error", "%s", error->message);
}

/* A host has one `user` for all its hooks, so the loop's host passes each of them on. */
static void *allocate(void *user, size_t size) {
    const tsp_host *host = &((tsp_loop *)user)->def.host;
    return host->allocate(host->user, size);
}

static void release(void *user, void *memory) {
    tsp_release(&((tsp_loop *)user)->def.host, memory);
}

static void parallel_for(void *user, size_t count, tsp_job *job, void *context) {
    const tsp_host *host = &((tsp_loop *)user)->def.host;
    host->parallel_for(host->user, count, job, context);
}

static void warn(void *user, const char *name, const char *message) {
    tsp_loop *loop = user;
    tsp_warn(&loop->def.host, name, "%s", message);
    if (!loop->def.headless && strcmp(name, "telemetry") != 0) {
        show(loop, message, WARNING_SECONDS, false);
    }
}

tsp_host tspi_loop_host(tsp_loop *loop) {
    const tsp_host *own = &loop->def.host;
    return (tsp_host){allocate, release,  warn, own->parallel_for ? parallel_for : NULL,
                      loop,     own->simd};
}

void tspi_draw_notice(const tsp_loop *loop) {
    const tsp_notice *notice = &loop->notice;
    if (loop->elapsed >= notice->until) {
        return;
    }
    canvas on = canvas_of(loop->renderer, tsp_overlay_area(loop->renderer));
    tsp_text_style style = text_style(19 * on.unit, WHITE, TSP_FONT_REGULAR, TSP_ALIGN_CENTRE);
    float width = tsp_overlay_text_width(on.renderer, style, notice->text) / on.unit + 36;
    float height = 38;
    for (const char *line = notice->text; (line = strchr(line + 1, '\n'));) {
        height += 1.2F * 19;
    }
    fill(on, (tsp_rect){(on.width - width) / 2, 92, width, height}, 19,
         tsp_rgba(notice->is_error ? 0xa81e18 : DARK, 0.92F));
    tsp_overlay_text(on.renderer, on.width / 2 * on.unit, 101 * on.unit, style, notice->text);
}
