/* The ways in which the fuzzer's bytes reach the library. targets.py says what is fed to each. */
#ifndef LS_TEST_FUZZ_HARNESS_H
#define LS_TEST_FUZZ_HARNESS_H

#include "shelf.h"

#ifdef NDEBUG
#error "fuzz with assertions on, so that a broken invariant is a finding"
#endif

/* The tables that inputs refer to. */
extern shelf fuzz_files;

/* Each tells whether the library took the input without an error. */
bool fuzz_file(const uint8_t *data, size_t size);
bool fuzz_filter(const uint8_t *data, size_t size);
bool fuzz_split(const uint8_t *data, size_t size);
bool fuzz_snappy(const uint8_t *data, size_t size);
bool fuzz_bitmap(const uint8_t *data, size_t size);
bool fuzz_variant(const uint8_t *data, size_t size);

/* libFuzzer's entry points. The first two arguments are --harness=NAME and --tables=FOLDER. */
int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The inputs that were taken so far. */
extern long fuzz_accepted;

#endif
