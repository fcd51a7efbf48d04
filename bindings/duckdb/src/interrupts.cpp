#include "interrupts.h"

#include <condition_variable>
#include <thread>

namespace lakescan {

std::atomic<const SignalHook *> signal_hook;

CancelFlag make_plain_flag() {
    static auto &lock = *new std::mutex;
    static auto &unused = *new vector<volatile int *>;
    std::unique_lock<std::mutex> guard(lock);
    if (unused.empty()) {
        unused.push_back(new int(0));
    }
    auto *flag = unused.back();
    unused.pop_back();
    guard.unlock();
    return CancelFlag(flag, [](volatile int *released) {
        const std::lock_guard<std::mutex> returning(lock);
        *released = 0;
        unused.push_back(released);
    });
}

CancelFlag hearing_signals(const CancelFlag &flag) {
    const auto *hook = signal_hook.load();
    void *place = hook ? hook->watch(flag.get()) : nullptr;
    if (!place) {
        return flag;
    }
    return CancelFlag(flag.get(),
                      [hook, place, flag](volatile int *heard) { hook->unwatch(place, heard); });
}

struct InterruptWatch::State {
    std::mutex lock;
    std::condition_variable changed;
    bool ended = false;
};

// The thread is detached, so that no query waits for it to get a core.
InterruptWatch::InterruptWatch(ClientContext &context, const CancelFlag &flag)
    : state(std::make_shared<State>()) {
    std::thread([watch = state, &context, flag] {
        const std::chrono::milliseconds interval(50);
        std::unique_lock<std::mutex> guard(watch->lock);
        while (!watch->changed.wait_for(guard, interval, [&] { return watch->ended; })) {
            try {
                context.BlockingInterruptCheck();
            } catch (const std::exception &) {
                *flag = 1;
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
