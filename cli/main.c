#include "commands.h"
#include <truespin/app/app.h>

#include "text/words.h"

#include <string.h>

#define LIST_COMMAND(name, about) {#name, about, command_##name},

static const struct {
    const char *name;
    const char *about;
    int (*run)(int argc, char **argv);
} commands[] = {COMMANDS(LIST_COMMAND){NULL, NULL, NULL}};

static void print_help(FILE *stream) {
    fputs("Usage: truespin COMMAND [options]\n\n"
          "Vehicles at a low fixed tick, drawn smoothly with true wheel spin.\n\n",
          stream);
    for (size_t i = 0; commands[i].name; i++) {
        fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].about);
    }
    fputs("\nEach command has its own --help. Exit codes: 0 success, 1 a negative verdict, 2 bad "
          "input.\n\n"
          "Examples:\n"
          "  truespin drive --car van --speed 30 --ticks ticks.csv\n"
          "  truespin resample ticks.csv --fps 144 --out frames.csv\n"
          "  truespin check ticks.csv frames.csv\n",
          stream);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return APP_BAD_INPUT;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_help(stdout);
        return app_finish(APP_SUCCESS);
    }
    if (strcmp(word, "--version") == 0) {
        printf("truespin %s\n", tsp_version());
        return app_finish(APP_SUCCESS);
    }
    tsp_hint hint = {.wrong = word};
    for (size_t i = 0; commands[i].name; i++) {
        if (strcmp(word, commands[i].name) == 0) {
            return app_finish(commands[i].run(argc - 1, argv + 1));
        }
        tsp_hint_offer(&hint, commands[i].name);
    }
    app_fail("truespin: %s is not a command%s", word, *hint.text ? hint.text : "; see --help");
}
