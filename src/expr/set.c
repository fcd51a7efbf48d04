/* Sets of values. Rows are looked up 64 at a time, in stages, so that their cache misses overlap.
 */
#include "expr/set.h"

#include "base/hash_table.h"
#include "expr/sort.h"

enum {
    DENSE_BITS_PER_VALUE = 256, /* up to here a bitmap is no larger than a table */
    SMALL_BITMAP = 1 << 18,     /* bits that are worth their memory for more than a few values */
    FEW_VALUES = 12,
    HASH_BITS_PER_SLOT = 8
};

static ls_uint128 offset_of(const ls_set *set, ls_int128 integer) {
    return (ls_uint128)integer - (ls_uint128)set->values[0].integer;
}

/* One to one. Unlike ls_hash_integer's, both halves depend on every bit. */
static inline uint64_t hash_word(uint64_t word) {
    return ls_hash_integer(ls_hash_integer(word));
}

/* Where hashes suffice, only an integer that is far outside the set has the hash 0. */
static inline uint64_t hash_offset(const ls_set *set, ls_uint128 offset) {
    const uint64_t high = (uint64_t)(offset >> 64);
    if (set->hashes_suffice) {
        return high ? 0 : hash_word((uint64_t)offset + 1);
    }
    return hash_word((uint64_t)offset + hash_word(high));
}

static uint64_t hash_value(const ls_set *set, ls_value value) {
    switch (set->domain) {
    case LS_DOMAIN_INTEGER: return hash_offset(set, offset_of(set, value.integer));
    case LS_DOMAIN_REAL: return hash_word(ls_real_to_word(value.real));
    default: return ls_hash(value.bytes);
    }
}

static inline size_t bit_of_hash(const ls_set *set, uint64_t hash) {
    return (hash >> 32 | hash << 32) & set->last_bit;
}

static bool build_bitmap(ls_set *set, ls_value *values, ls_int128 least, size_t span,
                         ls_arena *arena) {
    uint64_t *bits = LS_ARENA_NEW(arena, uint64_t, ls_bits_words(span + 2));
    if (!bits) {
        return false;
    }
    for (size_t i = 0; i < set->count; i++) {
        ls_bits_set(bits, (size_t)(values[i].integer - least));
    }
    set->bits = bits;
    set->last_bit = span + 1;
    set->count = 0;
    for (size_t word = 0; word <= span / 64; word++) {
        for (uint64_t left = bits[word]; left; left &= left - 1) {
            values[set->count++].integer = least + (word * 64 + (size_t)__builtin_ctzll(left));
        }
    }
    return true;
}

static bool build_table(ls_set *set, ls_arena *arena) {
    size_t size = 8;
    while (size < set->count + set->count / 2) {
        size *= 2;
    }
    uint64_t *table = LS_ARENA_NEW(arena, uint64_t, size);
    uint64_t *bits = LS_ARENA_NEW(arena, uint64_t, size * HASH_BITS_PER_SLOT / 64);
    if (!table || !bits || set->count >= UINT32_MAX) {
        return false;
    }
    set->table = table;
    set->mask = size - 1;
    set->bits = bits;
    set->last_bit = size * HASH_BITS_PER_SLOT - 1;
    for (size_t first = 0; first < set->count; first += 64) {
        const size_t count = LS_MIN(set->count - first, 64);
        uint64_t hashes[64];
        for (size_t i = 0; i < count; i++) {
            hashes[i] = hash_value(set, set->values[first + i]);
            __builtin_prefetch(&table[hashes[i] & set->mask]);
            ls_bits_set(bits, bit_of_hash(set, hashes[i]));
        }
        for (size_t i = 0; i < count; i++) {
            size_t at = hashes[i] & set->mask;
            while (table[at]) {
                at = (at + 1) & set->mask;
            }
            table[at] = set->hashes_suffice ? hashes[i] : hashes[i] >> 32 << 32 | (first + i + 1);
        }
    }
    return true;
}

bool ls_set_build(ls_domain domain, ls_value *values, size_t count, ls_arena *arena, ls_set *set) {
    assert(count > 0);
    *set = (ls_set){values, count, domain, .hashes_suffice = domain == LS_DOMAIN_REAL};
    if (domain == LS_DOMAIN_INTEGER) {
        ls_int128 least = values[0].integer;
        ls_int128 greatest = least;
        for (size_t i = 1; i < count; i++) {
            least = LS_MIN(least, values[i].integer);
            greatest = LS_MAX(greatest, values[i].integer);
        }
        const ls_uint128 span = (ls_uint128)greatest - (ls_uint128)least;
        if (span < count * DENSE_BITS_PER_VALUE || (count > FEW_VALUES && span < SMALL_BITMAP)) {
            return build_bitmap(set, values, least, (size_t)span, arena);
        }
        set->hashes_suffice = span < UINT64_MAX;
    }
    if (!ls_values_sort(domain, values, count)) {
        return false;
    }
    set->count = 1;
    for (size_t i = 1; i < count; i++) {
        if (ls_value_compare(domain, values[set->count - 1], values[i]) != 0) {
            values[set->count++] = values[i];
        }
    }
    return build_table(set, arena);
}

size_t ls_set_rank(const ls_set *set, ls_value value) {
    size_t below = 0;
    for (size_t end = set->count; below < end;) {
        const size_t middle = below + (end - below) / 2;
        if (ls_value_compare(set->domain, set->values[middle], value) < 0) {
            below = middle + 1;
        } else {
            end = middle;
        }
    }
    return below;
}

static inline bool has_hash(const ls_set *set, uint64_t hash) {
    size_t at = hash & set->mask;
    while (set->table[at] && set->table[at] != hash) {
        at = (at + 1) & set->mask;
    }
    return set->table[at] != 0;
}

static bool has_value(const ls_set *set, uint64_t hash, ls_value value) {
    for (size_t at = hash & set->mask; set->table[at]; at = (at + 1) & set->mask) {
        const uint64_t slot = set->table[at];
        if (slot >> 32 == hash >> 32 &&
            ls_value_compare(set->domain, set->values[(uint32_t)slot - 1], value) == 0) {
            return true;
        }
    }
    return false;
}

bool ls_set_contains(const ls_set *set, ls_value value) {
    if (!set->table) {
        const ls_uint128 offset = offset_of(set, value.integer);
        return offset < set->last_bit && ls_bits_get(set->bits, (size_t)offset);
    }
    const uint64_t hash = hash_value(set, value);
    return set->hashes_suffice ? has_hash(set, hash) : has_value(set, hash, value);
}

/* ---- Rows ---- */

/* Defines a function that gives each row its place in the bitmap, or else its hash. `wide` is
 * unsigned and holds the difference of any two values. */
#define DEFINE_LOCATE(name, type, wide)                                                            \
    static void name(const ls_set *set, const void *slots, size_t count, uint64_t *restrict out) { \
        const type *values = slots;                                                                \
        const wide least = (wide)set->values[0].integer;                                           \
        const wide beyond = set->last_bit;                                                         \
        for (size_t i = 0; !set->table && i < count; i++) {                                        \
            out[i] = (uint64_t)LS_MIN((wide)values[i] - least, beyond);                            \
        }                                                                                          \
        for (size_t i = 0; set->table && i < count; i++) {                                         \
            out[i] = hash_offset(set, (wide)values[i] - least);                                    \
        }                                                                                          \
    }

DEFINE_LOCATE(locate_int8, int8_t, uint64_t)
DEFINE_LOCATE(locate_int16, int16_t, uint64_t)
DEFINE_LOCATE(locate_int32, int32_t, uint64_t)
DEFINE_LOCATE(locate_int64, int64_t, uint64_t)
DEFINE_LOCATE(locate_uint8, uint8_t, uint64_t)
DEFINE_LOCATE(locate_uint16, uint16_t, uint64_t)
DEFINE_LOCATE(locate_uint32, uint32_t, uint64_t)
DEFINE_LOCATE(locate_decimal, ls_int128, ls_uint128)
DEFINE_LOCATE(locate_decimal32, int32_t, ls_uint128)
DEFINE_LOCATE(locate_decimal64, int64_t, ls_uint128)

static void locate(const ls_set *set, const ls_array *array, size_t first, size_t count,
                   uint64_t *out) {
    const void *slots = array->values->data + first * ls_type_width(array->type);
    if (set->domain != LS_DOMAIN_INTEGER) {
        for (size_t i = 0; i < count; i++) {
            out[i] = array->offsets ? ls_hash(ls_array_bytes(array, first + i))
                                    : hash_value(set, ls_array_value(array, first + i));
        }
        return;
    }
    switch (array->type.kind) {
    case LS_INT8: locate_int8(set, slots, count, out); break;
    case LS_INT16: locate_int16(set, slots, count, out); break;
    case LS_INT32:
    case LS_DATE: locate_int32(set, slots, count, out); break;
    case LS_UINT8: locate_uint8(set, slots, count, out); break;
    case LS_UINT16: locate_uint16(set, slots, count, out); break;
    case LS_UINT32: locate_uint32(set, slots, count, out); break;
    case LS_DECIMAL: locate_decimal(set, slots, count, out); break;
    case LS_DECIMAL32: locate_decimal32(set, slots, count, out); break;
    case LS_DECIMAL64: locate_decimal64(set, slots, count, out); break;
    default: locate_int64(set, slots, count, out);
    }
}

static uint64_t match_hashes(const ls_set *set, const ls_array *array, size_t first, size_t count,
                             const uint64_t *hashes) {
    uint64_t word = 0;
    for (size_t i = count; i-- > 0;) {
        word = word * 2 + ls_bits_get(set->bits, bit_of_hash(set, hashes[i]));
    }
    for (uint64_t left = word; left; left &= left - 1) {
        __builtin_prefetch(&set->table[hashes[__builtin_ctzll(left)] & set->mask]);
    }
    for (uint64_t left = word; left; left &= left - 1) {
        const size_t i = (size_t)__builtin_ctzll(left);
        const bool found = set->hashes_suffice
                               ? has_hash(set, hashes[i])
                               : has_value(set, hashes[i], ls_array_value(array, first + i));
        word ^= (uint64_t)!found << i;
    }
    return word;
}

void ls_set_match(const ls_set *set, const ls_array *array, size_t rows, uint64_t *out) {
    for (size_t first = 0; first < rows; first += 64) {
        const size_t count = LS_MIN(rows - first, 64);
        uint64_t places[64];
        uint64_t word = 0;
        locate(set, array, first, count, places);
        for (size_t i = count; !set->table && i-- > 0;) {
            word = word * 2 + ls_bits_get(set->bits, places[i]);
        }
        out[first / 64] = set->table ? match_hashes(set, array, first, count, places) : word;
    }
}
