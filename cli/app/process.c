/* How a program starts and ends, which differs by operating system. */
#include <truespin/app/app.h>

#include "base/system.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#endif

static char temporary_file[PATH_SIZE];

void app_prepare_process(void) {
#ifdef _WIN32
    /* Arguments are UTF-8 already, because of utf8.manifest. */
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (GetConsoleMode(console, &mode)) {
        SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    SetConsoleOutputCP(CP_UTF8);
#else
    /* Make a write past the file size limit fail with a message, and not kill the program. */
    signal(SIGXFSZ, SIG_IGN);
#endif
    tsp_binary_stream(stdout);
}

static void remove_temporary_file(void) {
    if (*temporary_file) {
        unlink(temporary_file);
    }
}

static void on_signal(int number) {
    remove_temporary_file();
    signal(number, SIG_DFL);
    raise(number);
}

const char *app_temporary_file(const char *name) {
#ifdef _WIN32
    const char *folder = getenv("TEMP");
    const int endings[] = {SIGINT, SIGTERM, SIGBREAK};
#else
    const char *folder = getenv("TMPDIR");
    const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
#endif
    snprintf(temporary_file, sizeof temporary_file, "%s/%s-XXXXXX", folder ? folder : "/tmp", name);
    int file = mkstemp(temporary_file);
    if (file < 0 || close(file) != 0 || atexit(remove_temporary_file) != 0) {
        app_fail("%s: this temporary file cannot be made", temporary_file);
    }
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (signal(endings[i], on_signal) == SIG_IGN) {
            signal(endings[i], SIG_IGN);
        }
    }
    return temporary_file;
}

void app_exit_at_once(int status) {
    fflush(stdout);
    fflush(stderr);
    remove_temporary_file();
    _Exit(status);
}
