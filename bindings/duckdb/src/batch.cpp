#include "batch.h"

#include <cmath>
#include <string_view>

#include "types.h"

namespace lakescan {
namespace {

bool has_half_floats(const ArrowSchema &type) {
    return has_format(type, "e") ||
           std::any_of(type.children, type.children + type.n_children,
                       [](const ArrowSchema *child) { return has_half_floats(*child); });
}

// DuckDB keeps decimals of up to four digits in 16 bits, and its importer makes 0 of a wider value.
void check_short_decimals(const ArrowSchema &type, const ArrowArray &array) {
    for (int64_t index = 0; index < array.n_children; index++) {
        check_short_decimals(*type.children[index], *array.children[index]);
    }
    const std::string_view format = type.format;
    if (format.size() != strlen("d:4,0,32") || format.substr(0, 2) != "d:" || format[2] > '4' ||
        format.substr(5) != ",32") {
        return;
    }
    const auto *validity = static_cast<const uint8_t *>(array.buffers[0]);
    const auto *values = static_cast<const int32_t *>(array.buffers[1]);
    for (int64_t row = array.offset; row < array.offset + array.length; row++) {
        if (values[row] != int16_t(values[row]) &&
            (!validity || validity[row / 8] >> row % 8 & 1)) {
            throw InvalidInputException("a value of \"%s\" has more digits than its decimal type",
                                        type.name);
        }
    }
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
    check_short_decimals(type, column);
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
