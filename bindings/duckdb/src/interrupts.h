// DuckDB interrupts a query by setting a flag, which a thread that waits for a store cannot see.
#pragma once

#include <functional>

#include "library.h"

namespace lakescan {

// While it lives, another thread calls `cancel` soon after an interrupt.
class InterruptWatch {
  public:
    InterruptWatch(ClientContext &context, std::function<void()> cancel);
    InterruptWatch(const InterruptWatch &) = delete;
    ~InterruptWatch();

  private:
    struct State;
    std::shared_ptr<State> state;
};

} // namespace lakescan
