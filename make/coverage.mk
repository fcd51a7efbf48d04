# Line coverage of src/ by the project's own tests.

COVERAGE_FLOOR ?= 90
COUNTED := -Og --coverage -fprofile-update=atomic

.PHONY: coverage

# The corpus is not ours, and tests/build links plain programs against the library.
coverage:
	@$(INSTALL_SYSTEM) build test
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	@$(COMPILE) $(BUILD)-coverage -DLAKESCAN_TESTS=ON -DCMAKE_BUILD_TYPE=None \
		'-DCMAKE_C_FLAGS=$(COUNTED)' '-DCMAKE_CXX_FLAGS=$(COUNTED)' $(CMAKE_FLAGS)
	find $(BUILD)-coverage -name '*.gcda' -delete
	cd $(BUILD)-coverage && $(CTEST)
	LAKESCAN_BUILD=$(BUILD)-coverage $(PYTEST) --ignore=tests/build --ignore=tests/test_corpus.py \
		$(PYTEST_FLAGS)
	$(PYTHON) scripts/line_coverage.py $(BUILD)-coverage $(COVERAGE_FLOOR)
