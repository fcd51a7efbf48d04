#include "interrupts.h"

#include <condition_variable>
#include <thread>

namespace lakescan {

struct InterruptWatch::State {
    std::mutex lock;
    std::condition_variable changed;
    bool ended = false;
};

// The thread is detached, so that no query waits for it to get a core.
InterruptWatch::InterruptWatch(ClientContext &context, std::function<void()> cancel)
    : state(std::make_shared<State>()) {
    std::thread([watch = state, &context, cancel = std::move(cancel)] {
        const std::chrono::milliseconds interval(50);
        std::unique_lock<std::mutex> guard(watch->lock);
        while (!watch->changed.wait_for(guard, interval, [&] { return watch->ended; })) {
            if (context.IsInterrupted()) {
                cancel();
                return;
            }
        }
    }).detach();
}

InterruptWatch::~InterruptWatch() {
    const std::lock_guard<std::mutex> guard(state->lock);
    state->ended = true;
    state->changed.notify_one();
}

} // namespace lakescan
