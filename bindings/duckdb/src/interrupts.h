// DuckDB interrupts a query by a flag that a thread which waits for a store cannot see.
#pragma once

#include "library.h"

namespace lakescan {

// For lakescan_options_set_cancel_flag. Its memory stays valid for good, since Python keeps a
// finished scan for its metrics.
using CancelFlag = Handle<volatile int>;
CancelFlag make_cancel_flag();

// While it lives, another thread sets `flag` soon after an interrupt.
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
