# Installing, packaging, the guards on what was released, and the checks before a release.

PREFIX ?= /usr/local
SYMBOLS := tests/build/exported_symbols.txt

.PHONY: install deb symbols build-clang release-tools test-corpus test-release

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

deb: deps all
	@$(INSTALL_SYSTEM) dpkg-dev file
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/package
	@mkdir -p dist && cp -v $(BUILD)/package/*.deb dist

# Only adds: a symbol that has left the library stays listed, and fails the test.
symbols:
	@$(COMPILE) $(BUILD) $(CMAKE_FLAGS)
	nm --dynamic --defined-only --just-symbols $(BUILD)/liblakescan.so | \
		LC_ALL=C sort --unique --output $(SYMBOLS) - $(SYMBOLS)

build-clang:
	@$(INSTALL_SYSTEM) build test clang-14
	@CC=clang-14 CXX=clang++-14 $(COMPILE) $(BUILD)-clang -DLAKESCAN_TESTS=ON -DLAKESCAN_WERROR=ON \
		$(CMAKE_FLAGS)

# What the tests of the installed copy run.
release-tools:
	@$(INSTALL_SYSTEM) dpkg-dev file fish groff-base zsh

test: release-tools

# On the command as it is delivered, without assertions.
test-corpus: deps all
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	LAKESCAN_BUILD=$(BUILD) LAKESCAN_CORPUS=derived $(PYTEST) tests/test_corpus.py $(PYTEST_FLAGS)

# Every check that is too slow for .ci/run. A release passes both.
test-release: FUZZ_SECONDS = 60
test-release:
	$(MAKE) lint TIDY_FLAGS=--deep
	$(MAKE) build-clang deb test-corpus coverage test-faults
	$(MAKE) test-sanitize LAKESCAN_CORPUS=derived PYTEST_FLAGS=tests/test_corpus.py
	$(MAKE) test-spark SPARK='4.1 3.5 3.4'
	$(MAKE) test-spark SPARK='4.1 4.0' PYTEST_FLAGS=--comet
	$(MAKE) test-differential test-differential-hudi
	$(MAKE) fuzz FUZZ_SECONDS=$(FUZZ_SECONDS)
