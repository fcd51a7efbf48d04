/* Running a program that prints credentials. */
#include "os/clock.h"
#include "os/process.h"
#include "store/remote/search.h"

enum { PATIENCE_MILLISECONDS = 120000, CHECK_MILLISECONDS = 10, LONGEST_OUTPUT = 1 << 20 };

static ls_status collect(ls_search *search, ls_child *child, ls_text *output) {
    const int64_t deadline = ls_clock_nanoseconds() + PATIENCE_MILLISECONDS * INT64_C(1000000);
    while (!child->finished) {
        if (ls_clock_nanoseconds() >= deadline || output->length >= LONGEST_OUTPUT) {
            return LS_FAIL(search->error, LAKESCAN_DENIED, "it took too long, or printed too much");
        }
        if (!child->ended) {
            LS_TRY(ls_runtime_check(search->runtime, search->error));
        }
        char bytes[4096];
        ls_text_append(output, bytes,
                       ls_child_read(child, bytes, sizeof bytes, CHECK_MILLISECONDS));
    }
    return LAKESCAN_OK;
}

ls_status ls_search_run(ls_search *search, const char *const *arguments, bool prompt,
                        const char **output) {
    ls_child child;
    const int failure = ls_child_start(&child, arguments, prompt);
    if (failure) {
        return LS_FAIL(search->error, LAKESCAN_DENIED, "cannot run %s: %s", arguments[0],
                       strerror(failure));
    }
    ls_text text = {0};
    const ls_status status = collect(search, &child, &text);
    ls_child_close(&child);
    *output = ls_arena_adopt(&search->found->arena, &text);
    LS_TRY(status);
    LS_TRY_ALLOCATE(*output, search->error);
    if (child.status != 0) {
        return LS_FAIL(search->error, LAKESCAN_DENIED, "it ended with status %d", child.status);
    }
    return LAKESCAN_OK;
}
