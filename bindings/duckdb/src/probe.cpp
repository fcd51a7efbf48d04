#include "probe.h"

#include "duckdb/execution/expression_executor.hpp"
#include "duckdb/planner/expression/bound_function_expression.hpp"
#include "duckdb/planner/filter/table_filter_functions.hpp"
#include "operands.h"
#include "vectors.h"

namespace lakescan {

// DuckDB's functions pause by themselves while they drop too few rows to pay.
class Probe::Evaluator {
  public:
    Evaluator(const Probe &probe, const ArrowSchema &lent)
        : format(lent.format), schema(lent), reader(probe.context, schema, probe.field),
          executor(probe.context, probe.condition), kept(STANDARD_VECTOR_SIZE),
          no_owner(make_shared_ptr<Batch>()) {
        schema.format = format.c_str();
        chunk.Initialize(probe.context, {probe.field.type});
    }

    void test(ArrowArray values, uint8_t *keep) {
        reader.start(no_owner, values);
        for (idx_t offset = 0; offset < idx_t(values.length); offset += STANDARD_VECTOR_SIZE) {
            const idx_t count = MinValue<idx_t>(values.length - offset, STANDARD_VECTOR_SIZE);
            chunk.Reset();
            chunk.SetChildCardinality(count);
            reader.read(offset, count, chunk.data[0]);
            const idx_t matches = executor.SelectExpression(chunk, kept);
            if (matches < count) {
                uint8_t *bits = keep + offset / 8;
                memset(bits, 0, (count + 7) / 8);
                for (idx_t index = 0; index < matches; index++) {
                    bits[kept.data()[index] / 8] |= 1 << kept.data()[index] % 8;
                }
            }
        }
    }

  private:
    string format;
    ArrowSchema schema; // the reader needs only its format after the first call
    VectorReader reader;
    ExpressionExecutor executor;
    DataChunk chunk;
    SelectionVector kept;
    shared_ptr<Batch> no_owner;
};

Probe::Probe(ClientContext &context, const Expression &condition, const Field &field)
    : context(context), condition(condition), field(field) {}

Probe::~Probe() = default;

bool Probe::can_test(const Expression &condition, const Field &field) {
    if (!field.comparable || condition.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION) {
        return false;
    }
    const auto &name = condition.Cast<BoundFunctionExpression>().Function().GetName();
    return name == BloomFilterScalarFun::NAME || name == PrefixRangeScalarFun::NAME;
}

void Probe::tighten(const Scan &scan) {
    lakescan_probe probe{sizeof probe, this, nullptr, nullptr};
    probe.test = [](void *self, const ArrowSchema *type, const ArrowArray *values, uint8_t *keep,
                    lakescan_error *error) {
        return guarded(error, [&] {
            static_cast<Probe *>(self)->test(*type, *values, keep);
            return LAKESCAN_OK;
        });
    };
    Operands operands(nullptr);
    const auto column = operands.column({field.name.c_str()});
    call(lakescan_scan_tighten_by_probe, scan.get(), &column, &probe);
}

void Probe::test(const ArrowSchema &type, const ArrowArray &values, uint8_t *keep) {
    std::unique_lock<std::mutex> guard(lock);
    if (idle.empty()) {
        idle.push_back(make_uniq<Evaluator>(*this, type));
    }
    auto evaluator = std::move(idle.back());
    idle.pop_back();
    guard.unlock();
    evaluator->test(values, keep);
    guard.lock();
    idle.push_back(std::move(evaluator));
}

} // namespace lakescan
