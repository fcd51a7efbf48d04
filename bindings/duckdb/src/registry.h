// Finds objects by a key that can pass through SQL or a serialized plan. It keeps none alive.
#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace lakescan {

// Never destroy one: a database may be closed after the static objects are gone.
template <class Key, class T> class Registry {
  public:
    void add(const Key &key, const std::shared_ptr<T> &object) {
        const std::lock_guard<std::mutex> guard(lock);
        objects[key] = object;
    }

    void remove(const Key &key) {
        const std::lock_guard<std::mutex> guard(lock);
        objects.erase(key);
    }

    std::shared_ptr<T> find(const Key &key) {
        const std::lock_guard<std::mutex> guard(lock);
        const auto found = objects.find(key);
        return found == objects.end() ? nullptr : found->second.lock();
    }

  private:
    std::mutex lock;
    std::map<Key, std::weak_ptr<T>> objects;
};

} // namespace lakescan
