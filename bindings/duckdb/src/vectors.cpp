#include "vectors.h"

#include "duckdb/common/types/arrow_aux_data.hpp"
#include "duckdb/common/vector/constant_vector.hpp"
#include "duckdb/common/vector/dictionary_vector.hpp"
#include "duckdb/common/vector/flat_vector.hpp"
#include "duckdb/common/vector/struct_vector.hpp"

namespace lakescan {
namespace {

// A string_t is an Arrow view with a pointer in place of a long string's buffer and offset.
void read_views(const ArrowArray &array, idx_t offset, idx_t count, Vector &vector) {
    struct View {
        uint32_t length, prefix, buffer, offset;
    };
    static_assert(sizeof(View) == sizeof(string_t) && string_t::INLINE_LENGTH == 12);

    const auto *views = static_cast<const View *>(array.buffers[1]) + offset;
    const auto &validity = FlatVector::Validity(vector);
    auto *strings = FlatVector::GetDataMutable<string_t>(vector);
    memcpy(static_cast<void *>(strings), views, count * sizeof *views);
    for (idx_t row = 0; row < count; row++) {
        const View &view = views[row];
        if (view.length > string_t::INLINE_LENGTH && validity.RowIsValid(row)) {
            const auto *buffer = static_cast<const char *>(array.buffers[2 + view.buffer]);
            strings[row].SetPointer(const_cast<char *>(buffer) + view.offset);
        }
    }
}

// Gives `whole` the fields that `part` has, and nulls for the others.
void spread_fields(const ArrowSchema &schema, const Field &field, idx_t count, Vector &part,
                   Vector &whole) {
    if (field.fields.empty()) {
        whole.Reference(part);
        return;
    }
    FlatVector::SetValidity(whole, FlatVector::Validity(part));
    auto &sources = StructVector::GetEntries(part);
    auto &targets = StructVector::GetEntries(whole);
    for (idx_t index = 0, next = 0; index < targets.size(); index++) {
        const auto &child = field.fields[index];
        if (next < sources.size() && child.name == schema.children[next]->name) {
            spread_fields(*schema.children[next], child, count, sources[next], targets[index]);
            next++;
        } else {
            ConstantVector::SetNull(targets[index], count_t(count));
        }
    }
}

bool has_same_buffers(const ArrowArray &one, const ArrowArray &other) {
    return one.length == other.length && one.n_buffers == other.n_buffers &&
           std::equal(one.buffers, one.buffers + one.n_buffers, other.buffers);
}

} // namespace

VectorReader::VectorReader(ClientContext &context, const ArrowSchema &schema, const Field &field)
    : schema(schema), field(field), type(import_type(context, schema)),
      read_type(type->GetDuckType(true)), state(context) {}

void VectorReader::start(const shared_ptr<Batch> &batch, ArrowArray &column) {
    state.Reset();
    state.owned_data = batch;
    array = &batch->importable(schema, column);
    if (array->dictionary &&
        !(dictionary && has_same_buffers(*array->dictionary, *dictionary_array))) {
        load_dictionary();
    }
}

void VectorReader::read(idx_t offset, idx_t count, Vector &vector) {
    if (array->dictionary) {
        read_codes(offset, count, vector);
    } else if (has_format(schema, "vu") || (has_format(schema, "vz") && !type->HasExtension())) {
        ArrowToDuckDBConversion::SetValidityMask(vector, *array, offset, count, 0, -1);
        read_views(*array, offset, count, vector);
        vector.AddAuxiliaryData(make_uniq<ArrowAuxiliaryData>(state.owned_data));
    } else if (field.fields.empty() || read_type == field.type) {
        convert(*type, *array, offset, count, vector);
    } else {
        Vector part(read_type, count);
        FlatVector::SetSize(part, count);
        convert(*type, *array, offset, count, part);
        spread_fields(schema, field, count, part, vector);
    }
}

void VectorReader::convert(const ArrowType &arrow_type, ArrowArray &values, idx_t offset,
                           idx_t count, Vector &vector) {
    ArrowToDuckDBConversion::SetValidityMask(vector, values, offset, count, 0, -1);
    ArrowToDuckDBConversion::ColumnArrowToDuckDB(vector, values, offset, state, count, arrow_type);
    FlatVector::SetSize(vector, count);
}

// Null rows get an entry of their own, after the others.
void VectorReader::load_dictionary() {
    const idx_t entries = array->dictionary->length;
    dictionary = DictionaryVector::CreateReusableDictionary(field.type, entries + 1);
    dictionary_array = array->dictionary;
    auto &values = dictionary->data;
    convert(type->GetDictionary(), *array->dictionary, 0, entries, values);
    values.Reserve(entries + 1);
    FlatVector::SetSize(values, entries + 1);
    FlatVector::SetNull(values, entries, true);
    values.AddAuxiliaryData(make_uniq<ArrowAuxiliaryData>(state.owned_data));
}

void VectorReader::read_codes(idx_t offset, idx_t count, Vector &vector) {
    SelectionVector codes(count);
    memcpy(codes.data(), static_cast<const sel_t *>(array->buffers[1]) + offset,
           count * sizeof(sel_t));
    if (array->null_count != 0 && array->buffers[0]) {
        const auto *validity = static_cast<const uint8_t *>(array->buffers[0]);
        for (idx_t row = 0, bit = offset; row < count; row++, bit++) {
            if (!(validity[bit / 8] >> bit % 8 & 1)) {
                codes.set_index(row, dictionary_array->length);
            }
        }
    }
    vector.Dictionary(dictionary, codes, count);
}

} // namespace lakescan
