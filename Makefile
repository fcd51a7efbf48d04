# The everyday commands. CMake does the building; docs/development.md describes each target.

BUILD ?= build
VENV ?= .venv
CMAKE_FLAGS ?=
PYTEST_FLAGS ?=
SUITES ?=
BENCH_FLAGS ?=
TIDY_FLAGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# $(BUILD) holds what is delivered. The tests' build has assertions, so it has a folder of its own.
TEST_BUILD := $(BUILD)-test
# What every checkout shares: compiled crates, servers, Spark.
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/lakescan

PYTHON := $(VENV)/bin/python
COMPILE := JOBS=$(JOBS) scripts/compile
INSTALL_SYSTEM := scripts/install-system
INSTALL_PYTHON := scripts/install-python $(VENV)
CTEST := ctest --parallel $(JOBS) --output-on-failure --no-tests=error
PYTEST := $(PYTHON) -m pytest --numprocesses $(JOBS) --dist loadgroup
INSTRUMENTED := -DLAKESCAN_TESTS=ON -DCMAKE_BUILD_TYPE=None \
	'-DCMAKE_C_FLAGS=-O1 -g1' '-DCMAKE_CXX_FLAGS=-O1 -g1'

DEMO_PACKAGES := deltalake pyarrow
READER_PACKAGES := $(DEMO_PACKAGES) duckdb numpy polars pyiceberg pyroaring sqlalchemy
TEST_PACKAGES := $(READER_PACKAGES) backports.zstd boto3 cramjam fastavro pytest pytest-xdist

SOURCES = $(shell git ls-files --cached --others --exclude-standard '*.[ch]' '*.cpp')

.PHONY: all deps demo build-tests test test-sanitize test-differential bench lint format clean
# The targets share a build folder and the package managers' locks.
.NOTPARALLEL:

all:
	@$(COMPILE) $(BUILD) -DLAKESCAN_TESTS=OFF $(CMAKE_FLAGS)

deps:
	@$(INSTALL_SYSTEM) build

demo: deps all
	@$(INSTALL_PYTHON) $(DEMO_PACKAGES)
	@$(PYTHON) scripts/demo.py $(BUILD)

build-tests:
	@$(INSTALL_SYSTEM) build test
	@$(COMPILE) $(TEST_BUILD) -DLAKESCAN_TESTS=ON $(CMAKE_FLAGS)

test: build-tests
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	cd $(TEST_BUILD) && $(CTEST)
	LAKESCAN_BUILD=$(TEST_BUILD) $(PYTEST) $(PYTEST_FLAGS)

# Python cannot load a sanitized library, and tests/build links plain programs against it.
# A report must not look like the command's own exit status 1.
test-sanitize: export ASAN_OPTIONS := exitcode=99:allocator_may_return_null=1
test-sanitize: export LAKESCAN_CORPUS ?= plain
test-sanitize: export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
test-sanitize:
	@$(INSTALL_SYSTEM) build test
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	@$(COMPILE) $(BUILD)-sanitize $(INSTRUMENTED) -DLAKESCAN_SANITIZE=address,undefined $(CMAKE_FLAGS)
	cd $(BUILD)-sanitize && $(CTEST)
	LAKESCAN_BUILD=$(BUILD)-sanitize $(PYTEST) -m 'not ctypes' \
		--ignore=tests/build --ignore-glob='tests/api/test_ctypes_*.py' $(PYTEST_FLAGS)

test-differential: build-tests
	@$(INSTALL_SYSTEM) spark
	@$(INSTALL_PYTHON) $(TEST_PACKAGES) --requirement requirements/spark.txt
	LAKESCAN_BUILD=$(TEST_BUILD) $(PYTHON) -m pytest tests/differential $(PYTEST_FLAGS)

bench: deps all
	@$(INSTALL_SYSTEM) bench spark maven
	@$(INSTALL_PYTHON) $(READER_PACKAGES) datafusion fastavro hudi matplotlib tpchgen-cli \
		--requirement requirements/spark.txt
	@$(PYTHON) -m bench --build $(BUILD) $(BENCH_FLAGS) $(SUITES)

# The folder remembers -Werror, so a `make test` after this compiles nothing.
lint:
	@$(INSTALL_SYSTEM) build test lint
	@$(INSTALL_PYTHON) $(READER_PACKAGES) fastavro hudi datafusion matplotlib mypy ruff
	@echo clang-format && clang-format-14 --dry-run --Werror $(SOURCES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(PYTHON) scripts/check_layers.py
	$(PYTHON) scripts/hudi_refusals.py --check
	@$(COMPILE) $(TEST_BUILD) -DLAKESCAN_TESTS=ON -DLAKESCAN_WERROR=ON $(CMAKE_FLAGS)
	cmake --build $(TEST_BUILD) --target kernel_bench
	$(PYTHON) scripts/tidy.py $(TEST_BUILD) --jobs $(JOBS) $(TIDY_FLAGS)

format:
	@$(INSTALL_SYSTEM) lint
	@$(INSTALL_PYTHON) ruff
	@echo clang-format && clang-format-14 -i $(SOURCES)
	$(VENV)/bin/ruff check --select I --fix
	$(VENV)/bin/ruff format
	$(PYTHON) scripts/hudi_refusals.py

clean:
	rm -rf $(BUILD) $(addprefix $(BUILD)-,test wheel duckdb datafusion shell sanitize clang coverage fuzz threads)

# The targets of the bindings, the stores and the optional engine.
include $(wildcard make/*.mk)
