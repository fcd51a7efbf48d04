# The everyday commands. CMake does the building; docs/development.md describes each target.

BUILD ?= build
VENV ?= .venv
CMAKE_FLAGS ?=
PYTEST_FLAGS ?=
SUITES ?=
BENCH_FLAGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

PYTHON := $(VENV)/bin/python
COMPILE := JOBS=$(JOBS) scripts/compile
INSTALL_SYSTEM := scripts/install-system
INSTALL_PYTHON := scripts/install-python $(VENV)
CTEST := ctest --parallel $(JOBS) --output-on-failure --no-tests=error
PYTEST := $(PYTHON) -m pytest --numprocesses $(JOBS) --dist loadfile

DEMO_PACKAGES := deltalake pyarrow
READER_PACKAGES := $(DEMO_PACKAGES) duckdb numpy polars pyiceberg pyroaring sqlalchemy
TEST_PACKAGES := $(READER_PACKAGES) backports.zstd cramjam fastavro pytest pytest-xdist

SOURCES = $(shell git ls-files --cached --others --exclude-standard '*.[ch]' '*.cpp')

.PHONY: all deps demo test test-sanitize test-differential bench lint format clean
# The targets share a build folder and the package managers' locks.
.NOTPARALLEL:

all:
	@$(COMPILE) $(BUILD) $(CMAKE_FLAGS)

deps:
	@$(INSTALL_SYSTEM) build

demo: deps all
	@$(INSTALL_PYTHON) $(DEMO_PACKAGES)
	@$(PYTHON) scripts/demo.py $(BUILD)

test:
	@$(INSTALL_SYSTEM) build test
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	@$(COMPILE) $(BUILD) -DLAKESCAN_TESTS=ON $(CMAKE_FLAGS)
	cd $(BUILD) && $(CTEST)
	LAKESCAN_BUILD=$(BUILD) $(PYTEST) $(PYTEST_FLAGS)

# Python cannot load a sanitized library, and tests/build links plain programs against it.
# A report must not look like the command's own exit status 1.
test-sanitize: export ASAN_OPTIONS := exitcode=99:allocator_may_return_null=1
test-sanitize: export LAKESCAN_CORPUS ?= plain
test-sanitize: export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
test-sanitize:
	@$(INSTALL_SYSTEM) build test
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	@$(COMPILE) $(BUILD)-sanitize -DLAKESCAN_TESTS=ON -DLAKESCAN_SANITIZE=address,undefined \
		-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DCMAKE_CXX_FLAGS=-O1 $(CMAKE_FLAGS)
	cd $(BUILD)-sanitize && $(CTEST)
	LAKESCAN_BUILD=$(BUILD)-sanitize $(PYTEST) -m 'not ctypes' \
		--ignore=tests/build --ignore-glob='tests/api/test_ctypes_*.py' $(PYTEST_FLAGS)

test-differential: deps all
	@$(INSTALL_SYSTEM) spark
	@$(INSTALL_PYTHON) $(TEST_PACKAGES) --requirement requirements/spark.txt
	LAKESCAN_BUILD=$(BUILD) $(PYTHON) -m pytest tests/differential $(PYTEST_FLAGS)

bench: deps all
	@$(INSTALL_SYSTEM) bench spark maven
	@$(INSTALL_PYTHON) $(READER_PACKAGES) datafusion fastavro hudi matplotlib tpchgen-cli \
		--requirement requirements/spark.txt
	@$(PYTHON) -m bench --build $(BUILD) $(BENCH_FLAGS) $(SUITES)

lint:
	@$(INSTALL_SYSTEM) build test lint
	@$(INSTALL_PYTHON) $(READER_PACKAGES) fastavro hudi datafusion matplotlib mypy ruff
	@echo clang-format && clang-format-14 --dry-run --Werror $(SOURCES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(PYTHON) scripts/check_layers.py
	$(PYTHON) scripts/hudi_refusals.py --check
	@$(COMPILE) $(BUILD)-lint -DLAKESCAN_TESTS=ON -DLAKESCAN_WERROR=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD)-lint --target kernel_bench
	$(PYTHON) scripts/tidy.py $(BUILD)-lint --jobs $(JOBS)

format:
	@$(INSTALL_SYSTEM) lint
	@$(INSTALL_PYTHON) ruff
	@echo clang-format && clang-format-14 -i $(SOURCES)
	$(VENV)/bin/ruff check --select I --fix
	$(VENV)/bin/ruff format
	$(PYTHON) scripts/hudi_refusals.py

clean:
	rm -rf $(BUILD) $(addprefix $(BUILD)-,lint sanitize clang coverage fuzz threads)

# The targets of the bindings, the stores and the optional engine.
include $(wildcard make/*.mk)
