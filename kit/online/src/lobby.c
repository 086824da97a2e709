/* Draws the lobby, and the state of the connection. */
#include "online_state.h"

#include "../../src/hud/style.h"

#define GOOD_PING 0.1F /* s */
#define FAIR_PING 0.25F
#define LOBBY_WIDTH 520.0F
#define ROW 30.0F
#define MOST_ROWS 10

static unsigned ping_color(double ping) {
    return ping < GOOD_PING ? GREEN : ping < FAIR_PING ? AMBER : RED;
}

static void draw_players(canvas on, const tsp_game *game, float left, float y) {
    for (int car = 0, rows = 0; car < game->car_count && rows < MOST_ROWS; car++) {
        tsp_player player = tsp_session_player(game->online->client, car);
        if (player.present) {
            bool own = car == game->players[0].car;
            fill(on, (tsp_rect){left, y + 3, 16, 16}, 8, tsp_rgb(game->cars[car]->livery.paint));
            PRINT(on, left + 28, y, 19, own ? AMBER : WHITE, BOLD, LEFT, "%s%s",
                  game->cars[car]->name, own ? " (you)" : "");
            PRINT(on, left + LOBBY_WIDTH - 48, y, 19, ping_color(player.ping), REGULAR, RIGHT,
                  "%.0f ms", 1000 * player.ping);
            y += ROW;
            rows++;
        }
    }
}

static void draw_lobby(canvas on, const tsp_game *game, tsp_session_status status) {
    const tsp_online *online = game->online;
    const tsp_link_status *link =
        tsp_link_get_status(online->server ? online->server_link : online->client_link);
    float heading = online->server ? 136 : 100;
    float height = heading + ROW * fminf((float)status.players, MOST_ROWS) + 58;
    float middle = on.width / 2;
    float top = (on.height - height) / 3;
    fill(on, (tsp_rect){middle - LOBBY_WIDTH / 2, top, LOBBY_WIDTH, height}, 12,
         tsp_rgba(DARK, 0.88F));
    PRINT(on, middle, top + 16, 30, WHITE, BOLD, CENTRE, "Lobby");
    PRINT(on, middle, top + 58, 18, GREY, REGULAR, CENTRE, "%s, %d of %d cars taken", link->address,
          status.players, game->car_count);
    if (online->server) {
        PRINT(on, middle, top + 88, 22, AMBER, BOLD, CENTRE, "Code: %s", link->code);
    }
    draw_players(on, game, middle - LOBBY_WIDTH / 2 + 24, top + heading);
    float y = top + height - 40;
    if (online->server) {
        PRINT(on, middle, y, 19, WHITE, REGULAR, CENTRE, "Enter starts the race");
    } else if (status.wanted_players > 0) {
        PRINT(on, middle, y, 19, WHITE, REGULAR, CENTRE, "Waiting for %d players",
              status.wanted_players);
    } else {
        PRINT(on, middle, y, 19, WHITE, REGULAR, CENTRE, "Waiting for the host to start");
    }
}

static void draw_connection(canvas on, const tsp_online *online, tsp_session_status status) {
    char text[64];
    unsigned color = RED;
    /* The server's word on a tick normally comes within a round trip and a few ticks. */
    double unconfirmed = (double)(status.ticks - status.confirmed) * status.tick_seconds;
    if (online->failure.result != TSP_OK) {
        snprintf(text, sizeof text, "Not connected");
    } else if (status.state == TSP_SESSION_OVER) {
        snprintf(text, sizeof text, "The host has ended the race");
        color = GREY;
    } else if (status.state == TSP_SESSION_JOINING ||
               unconfirmed > 1 + status.ping + 2 * status.tick_seconds) {
        snprintf(text, sizeof text, "Waiting for the server");
    } else {
        snprintf(text, sizeof text, "Ping %.0f ms, %d player%s", 1000 * status.ping, status.players,
                 status.players == 1 ? "" : "s");
        color = ping_color(status.ping);
    }
    float left = on.width / 2 - 150;
    fill(on, (tsp_rect){left, on.height - 46, 300, 32}, 16, PANEL);
    fill(on, (tsp_rect){left + 12, on.height - 36, 12, 12}, 6, tsp_rgb(color));
    PRINT(on, left + 160, on.height - 40, 16, WHITE, REGULAR, CENTRE, "%s", text);
}

/* Players can join at any time, so the host can look the code up after the lobby has gone. */
static void draw_invitation(canvas on, const tsp_link_status *link) {
    float middle = on.width / 2;
    fill(on, (tsp_rect){middle - LOBBY_WIDTH / 2, on.height - 126, LOBBY_WIDTH, 72}, 12,
         tsp_rgba(DARK, 0.88F));
    PRINT(on, middle, on.height - 116, 18, GREY, REGULAR, CENTRE, "%s", link->address);
    PRINT(on, middle, on.height - 90, 22, AMBER, BOLD, CENTRE, "Code: %s", link->code);
}

void tspi_online_hud(tsp_game *game, int player) {
    const online_state *online = state_of(game);
    tsp_session_status status = tsp_session_get_status(online->common.client);
    canvas on = canvas_of(game->loop->renderer, tsp_overlay_area(game->loop->renderer));
    if (status.state == TSP_SESSION_LOBBY) {
        draw_lobby(on, game, status);
    } else {
        online->own_hud(game, player);
        if (online->common.server && game->menu.open) {
            draw_invitation(on, tsp_link_get_status(online->common.server_link));
        }
    }
    draw_connection(on, &online->common, status);
}
