# The DuckDB extension in bindings/duckdb. Its tests are among the Python package's.

DUCKDB_BUILD = $(BUILD)-duckdb

.PHONY: duckdb-wheel lint-duckdb

WHEELS += duckdb-wheel

duckdb-wheel: library-wheel
	@bindings/duckdb/build-wheel $(PYTHON) $(DUCKDB_BUILD) $(BUILD)-wheel

# `make lint` covers the format. The sources are checked as the one unit that they are compiled in.
lint-duckdb: duckdb-wheel
	@$(INSTALL_SYSTEM) lint
	clang-tidy-14 --quiet -p $(DUCKDB_BUILD) --config-file=bindings/duckdb/.clang-tidy \
		--extra-arg=-Werror $(DUCKDB_BUILD)/CMakeFiles/extension.dir/Unity/unity_0_cxx.cxx

# The tests also run on a release of DuckDB that the extension is not built for.
OTHER_DUCKDB := $(CACHE)/python-duckdb-2.0.0/duckdb

test-python: $(OTHER_DUCKDB)

$(OTHER_DUCKDB): | python-package
	@$(PYTHON) -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
		--no-deps --target $(@D) duckdb==2.0.0
