// Turns one Arrow column into DuckDB's vectors, which point into it wherever the layouts agree.
#pragma once

#include "batch.h"
#include "duckdb/function/table/arrow.hpp"
#include "types.h"

namespace lakescan {

// For one thread. The arrays have no offset.
class VectorReader {
  public:
    // `schema` is the type of `field`, but may lack fields of a struct, which are then null. Both
    // outlive the reader.
    VectorReader(ClientContext &context, const ArrowSchema &schema, const Field &field);

    void start(const shared_ptr<Batch> &batch, ArrowArray &column);
    void read(idx_t offset, idx_t count, Vector &vector);

  private:
    void convert(const ArrowType &arrow_type, ArrowArray &values, idx_t offset, idx_t count,
                 Vector &vector);
    void load_dictionary();
    void read_codes(idx_t offset, idx_t count, Vector &vector);

    const ArrowSchema &schema;
    const Field &field;
    unique_ptr<ArrowType> type;
    LogicalType read_type;
    ArrowArrayScanState state;
    ArrowArray *array = nullptr;

    // DuckDB keeps a dictionary's hashes and groups for as long as it gets the same entry.
    buffer_ptr<DictionaryEntry> dictionary;
    const ArrowArray *dictionary_array = nullptr; // in the batch that `dictionary` holds
};

} // namespace lakescan
