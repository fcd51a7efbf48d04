#include "batch.h"

#include <cmath>

#include "types.h"

namespace lakescan {
namespace {

bool has_half_floats(const ArrowSchema &type) {
    return has_format(type, "e") ||
           std::any_of(type.children, type.children + type.n_children,
                       [](const ArrowSchema *child) { return has_half_floats(*child); });
}

float widen(uint16_t half) {
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const float magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                            : exponent == 0 ? std::ldexp(float(fraction), -24)
                                            : std::ldexp(float(fraction + 1024), exponent - 25);
    return half >> 15 ? -magnitude : magnitude;
}

} // namespace

ArrowArray &Batch::importable(const ArrowSchema &type, ArrowArray &column) {
    if (!has_half_floats(type)) {
        return column;
    }
    auto &copy = copies.emplace_back();
    copy.array = column;
    for (int64_t index = 0; index < column.n_children; index++) {
        copy.children.push_back(&importable(*type.children[index], *column.children[index]));
    }
    copy.array.children = copy.children.data();
    if (has_format(type, "e")) {
        const auto *halves = static_cast<const uint16_t *>(column.buffers[1]);
        std::transform(halves, halves + column.length, std::back_inserter(copy.floats), widen);
        copy.buffers[0] = column.buffers[0];
        copy.buffers[1] = copy.floats.data();
        copy.array.buffers = copy.buffers;
    }
    return copy.array;
}

} // namespace lakescan
