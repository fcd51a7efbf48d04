// A join's Bloom or prefix-range filter, which only DuckDB can evaluate, as a lakescan probe.
#pragma once

#include "duckdb/planner/expression.hpp"
#include "types.h"

namespace lakescan {

class Probe {
  public:
    // The probe lives, as `condition` and `field` do, for as long as the scan is read.
    Probe(ClientContext &context, const Expression &condition, const Field &field);
    ~Probe();

    static bool can_test(const Expression &condition, const Field &field);
    void tighten(const Scan &scan);

  private:
    class Evaluator;
    void test(const ArrowSchema &type, const ArrowArray &values, uint8_t *keep);

    ClientContext &context;
    const Expression &condition;
    const Field &field;
    std::mutex lock;
    vector<unique_ptr<Evaluator>> idle; // each serves one thread at a time
};

} // namespace lakescan
