// DuckDB interrupts a query by a flag that a thread which waits for a store cannot see.
#pragma once

#include "library.h"

namespace lakescan {

// For lakescan_options_set_cancel_flag. Its memory stays valid for good, since Python keeps a
// finished scan for its metrics.
using CancelFlag = Handle<volatile int>;
CancelFlag make_plain_flag();

// A program that handles Ctrl-C only between DuckDB's steps can have it set the flags as well.
// `watch` is called on the query's own thread, and what it gives is passed to `unwatch`.
struct SignalHook {
    void *(*watch)(volatile int *flag);
    void (*unwatch)(void *place, volatile int *flag);
};
extern std::atomic<const SignalHook *> signal_hook;

// The same flag, which that hook sets for as long as the result lives.
CancelFlag hearing_signals(const CancelFlag &flag);

inline CancelFlag make_cancel_flag() {
    return hearing_signals(make_plain_flag());
}

// While it lives, another thread sets `flag` soon after an interrupt or a timeout.
class InterruptWatch {
  public:
    InterruptWatch(ClientContext &context, const CancelFlag &flag);
    InterruptWatch(const InterruptWatch &) = delete;
    ~InterruptWatch();

  private:
    struct State;
    std::shared_ptr<State> state;
};

} // namespace lakescan
