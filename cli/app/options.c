/* Parses the command line, and prints --help. */
#include "options.h"

#include "base/memory.h"
#include "text/number.h"
#include "text/words.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CODE = 256, /* getopt's code for an option is this plus its index */
    HELP_COLUMN = 28
};

static bool in_range(const app_option *option, double number) {
    return number >= option->low && number <= option->high;
}

static void print_default(const app_option *option) {
    const char *const *text = option->target;
    const double *number = option->target;
    const int *whole = option->target;
    bool is_text = option->kind == APP_TEXT || option->kind == APP_INPUT;
    if (is_text && *text) {
        printf(" (default: %s)", *text);
    } else if (option->kind == APP_NUMBER && in_range(option, *number)) {
        printf(" (default: %g)", *number);
    } else if (option->kind == APP_INTEGER && in_range(option, *whole)) {
        printf(" (default: %d)", *whole);
    } else if (option->kind == APP_SIZE && in_range(option, *whole)) {
        printf(" (default: %dx%d)", whole[0], whole[1]);
    } else if (option->kind == APP_METHOD) {
        printf(" (default: %s)", tsp_method_name(*(const tsp_method *)option->target));
    }
}

static void print_help(const app_usage *usage) {
    printf("Usage: %s", usage->name);
    for (const app_option *option = usage->options; option->target; option++) {
        if (!option->name) {
            printf(" %s", option->value);
        }
    }
    printf(" [options]\n\n%s\n\n", usage->about);
    for (const app_option *option = usage->options; option->target; option++) {
        char label[64];
        printf("  %-*s %s", HELP_COLUMN, label_of(option, label, sizeof label), option->help);
        print_default(option);
        putchar('\n');
    }
    printf("  %-*s show this, or the version\n\nExamples:\n%s", HELP_COLUMN, "--help, --version",
           usage->examples);
}

/* Reads `count` numbers with one of `separators` between them, each within the option's range. */
static void read_numbers(const app_usage *usage, const app_option *option, const char *text,
                         const char *separators, double *numbers, size_t count) {
    bool whole = option->kind == APP_INTEGER || option->kind == APP_SIZE;
    const char *rest = text;
    for (size_t i = 0; i < count; i++) {
        rest += strspn(rest, " ");
        size_t length = strcspn(rest, separators);
        char part[64];
        snprintf(part, sizeof part, "%.*s", (int)length, rest);
        rest += length;
        /* 1,000 could be one or a thousand. */
        if (length >= sizeof part || strchr(part, ',') ||
            !tsp_parse_number(part, &numbers[i], NULL) || !in_range(option, numbers[i]) ||
            (whole && numbers[i] != floor(numbers[i])) || (*rest != '\0') != (i + 1 < count)) {
            app_fail("%s: --%s is \"%s\"; it must be %s%s %snumber from %g to %g", usage->name,
                     option->name, text, count > 1 ? option->value : "",
                     count > 1 ? ", each a" : "a", whole ? "whole " : "", option->low,
                     option->high);
        }
        rest++;
    }
}

/* Appends a value to an APP_JOINED option. The buffer is shared, so a program may have only one
 * such option. */
static const char *append_joined(const app_usage *usage, const app_option *option,
                                 const char *text) {
    static char joined[4096];
    size_t length = strlen(*(const char **)option->target);
    size_t room = sizeof joined - length;
    bool comma = length > 0 && joined[length - 1] != ',';
    if ((size_t)snprintf(joined + length, room, "%s%s", comma ? "," : "", text) >= room) {
        app_fail("%s: --%s is longer than the limit of %zu bytes", usage->name, option->name,
                 sizeof joined - 1);
    }
    return joined;
}

/* Refuses a file or a name that is given twice with different values, since one would be lost. A
 * later number just overrides an earlier one. */
static void refuse_repeated(const app_usage *usage, const app_option *option, const char *first,
                            const char *second) {
    bool named =
        option->kind == APP_TEXT || option->kind == APP_INPUT || option->kind == APP_OUTPUT;
    if (named && first && strcmp(first, second) != 0) {
        app_fail("%s: --%s is given as both %s and %s; give one", usage->name, option->name, first,
                 second);
    }
}

static void set_option(const app_usage *usage, const app_option *option, const char *text) {
    double numbers[2];
    int *whole = option->target;
    app_list *list = option->target;
    switch (option->kind) {
    case APP_FLAG:
        *(bool *)option->target = true;
        break;
    case APP_TEXT:
    case APP_INPUT:
    case APP_OUTPUT:
        *(const char **)option->target = text;
        break;
    case APP_JOINED:
        *(const char **)option->target = append_joined(usage, option, text);
        break;
    case APP_NUMBER:
        read_numbers(usage, option, text, "", option->target, 1);
        break;
    case APP_POINT:
        read_numbers(usage, option, text, ",", option->target, 3);
        break;
    case APP_INTEGER:
        read_numbers(usage, option, text, "", numbers, 1);
        whole[0] = (int)numbers[0];
        break;
    case APP_SIZE:
        read_numbers(usage, option, text, "xX", numbers, 2);
        whole[0] = (int)numbers[0];
        whole[1] = (int)numbers[1];
        break;
    case APP_METHOD:
        if (tsp_method_from_text(text, option->target, NULL) != TSP_OK) {
            app_fail("%s: --%s is \"%s\"; it must be spin, linear, slerp or step", usage->name,
                     option->name, text);
        }
        break;
    case APP_LIST:
        if (list->count == COUNT_OF(list->items)) {
            app_fail("%s: --%s may be given %zu times at most", usage->name, option->name,
                     list->count);
        }
        list->items[list->count++] = text;
        break;
    }
}

static void refuse_unknown_option(const app_usage *usage, const char *typed) {
    tsp_hint hint = {.wrong = typed};
    for (const app_option *option = usage->options; option->target; option++) {
        if (option->name) {
            char known[64];
            snprintf(known, sizeof known, "--%s", option->name);
            tsp_hint_offer(&hint, known);
        }
    }
    app_fail("%s: %s is not an option%s", usage->name, typed,
             *hint.text ? hint.text : "; see --help");
}

static void set_operands(const app_usage *usage, char **rest) {
    for (const app_option *option = usage->options; option->target; option++) {
        if (!option->name && *rest) {
            set_option(usage, option, *rest++);
        } else if (!option->name && option->value[0] != '[') {
            app_fail("%s: %s is missing; see --help", usage->name, option->value);
        }
    }
    if (*rest) {
        app_fail("%s: \"%s\" is one argument too many; see --help", usage->name, *rest);
    }
}

void app_parse(const app_usage *usage, int argc, char **argv) {
    app_prepare_process();
    struct option known[MOST_OPTIONS] = {{"help", no_argument, NULL, 'h'},
                                         {"version", no_argument, NULL, 'V'}};
    size_t count = 2;
    for (int i = 0; usage->options[i].target && i + 3 < MOST_OPTIONS; i++) {
        const app_option *option = &usage->options[i];
        if (option->kind == APP_JOINED) {
            *(const char **)option->target = "";
        }
        if (option->name) {
            known[count++] = (struct option){
                option->name, option->kind == APP_FLAG ? no_argument : required_argument, NULL,
                FIRST_CODE + i};
        }
    }
    const char *given[MOST_OPTIONS] = {0};
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (code >= FIRST_CODE) {
            int index = code - FIRST_CODE;
            refuse_repeated(usage, &usage->options[index], given[index], optarg);
            given[index] = optarg;
            set_option(usage, &usage->options[index], optarg);
        } else if (code == 'h') {
            print_help(usage);
            exit(app_finish(APP_SUCCESS));
        } else if (code == 'V') {
            printf("%.*s %s\n", (int)strcspn(usage->name, " "), usage->name, tsp_version());
            exit(app_finish(APP_SUCCESS));
        } else if (optopt >= FIRST_CODE) {
            app_fail("%s: --%s %s", usage->name, usage->options[optopt - FIRST_CODE].name,
                     code == ':' ? "needs a value" : "takes no value");
        } else {
            char letter[] = {'-', (char)optopt, '\0'};
            refuse_unknown_option(usage, optopt ? letter : argv[optind - 1]);
        }
    }
    set_operands(usage, argv + optind);
    app_check_files(usage);
}

int app_choose(const char *option, const char *text, const char *(*name_of)(int), int count) {
    tsp_word_list names = {0};
    for (int i = 0; i < count; i++) {
        if (tsp_same_word(text, name_of(i))) {
            return i;
        }
        tsp_word_list_add(&names, name_of(i));
    }
    app_fail("--%s: %s is not one of %s", option, text, names.text);
}
