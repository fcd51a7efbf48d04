# The runs against faults. `make test` and `make test-sanitize` hold a short pass of each.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?=

.PHONY: fuzz test-faults test-threads

# Every file comes from memory, and the remote stores are not even built.
fuzz:
	@$(INSTALL_SYSTEM) build test clang-14 libclang-rt-14-dev
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	@CC=clang-14 CXX=clang++-14 CMAKE_TARGETS=fuzzer $(COMPILE) $(BUILD)-fuzz $(INSTRUMENTED) \
		-DLAKESCAN_SANITIZE=address,undefined,fuzzer-no-link \
		$(foreach store,S3 AZURE GCS HTTP,-DLAKESCAN_$(store)=OFF) $(CMAKE_FLAGS)
	PYTHONPATH=tests $(PYTHON) tests/fuzz/run_fuzzers.py $(BUILD)-fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

test-faults:
	LAKESCAN_FAULTS=all $(MAKE) test-sanitize PYTEST_FLAGS='tests/faults $(PYTEST_FLAGS)'

test-threads: export TSAN_OPTIONS := halt_on_error=1:exitcode=99
test-threads:
	@$(INSTALL_SYSTEM) build test
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	@CMAKE_TARGETS='race api_threads_test workers_test lakescan_cli' $(COMPILE) $(BUILD)-threads \
		$(INSTRUMENTED) -DLAKESCAN_SANITIZE=thread $(CMAKE_FLAGS)
	cd $(BUILD)-threads && $(CTEST) -R 'api_threads_test|workers_test'
	LAKESCAN_FAULTS=all LAKESCAN_BUILD=$(BUILD)-threads $(PYTHON) -m pytest \
		tests/faults/test_faults_race.py $(PYTEST_FLAGS)
