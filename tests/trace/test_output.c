/* Output on a file system that has no links, as a memory stick or a network share may be. */
#include "support/check.h"
#include "support/files.h"

#include "base/output.h"

#include <errno.h>

/* Takes the place of the C library's own. */
int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags);
int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    (void)from_folder, (void)from, (void)to_folder, (void)to, (void)flags;
    errno = EXDEV;
    return -1;
}

TEST(a_file_still_appears_whole_and_alone_even_if_it_was_shown_as_it_grew) {
    const char *head = text_of("%*d", 3 * BUFSIZ, 1);
    for (int shown = 0; shown < 2; shown++) {
        const char *path = scratch_file("out", "earlier");
        tsp_output output;
        assert_ok(tsp_output_open(&output, path, NULL));
        fputs(head, output.stream);
        assert_ok(shown ? tsp_output_reveal(&output, NULL) : tsp_output_flush(&output, NULL));
        fputs("tail", output.stream);
        assert_string_equal(read_file(path), "earlier");
        assert_ok(tsp_output_commit(&output, NULL));
        assert_string_equal(read_file(path), text_of("%stail", head));
        assert_string_equal(run_shell("ls -Ad out* .truespin*").out, "out\n");
    }
}

RUN_TESTS(cmocka_unit_test(a_file_still_appears_whole_and_alone_even_if_it_was_shown_as_it_grew))
