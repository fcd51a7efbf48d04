// A batch that DuckDB's vectors point into, and keep alive.
#pragma once

#include <deque>

#include "library.h"

namespace lakescan {

class Batch : public ArrowArrayWrapper {
  public:
    // One of its columns, or a copy in which half floats are widened: DuckDB has none.
    ArrowArray &importable(const ArrowSchema &type, ArrowArray &column);

  private:
    struct Copy {
        ArrowArray array;
        const void *buffers[2];
        vector<ArrowArray *> children;
        vector<float> floats;
    };
    std::deque<Copy> copies;
};

} // namespace lakescan
