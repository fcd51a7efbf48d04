# The extension for DuckDB's own command line, in bindings/duckdb/shell. It compiles DuckDB, which
# takes too long for CI.

SHELL_BUILD = $(BUILD)-shell

.PHONY: duckdb-shell-extension test-duckdb-shell

duckdb-shell-extension:
	@$(INSTALL_SYSTEM) build
	@source=$$(scripts/fetch-duckdb) && CMAKE_SOURCE=bindings/duckdb/shell \
		$(COMPILE) $(SHELL_BUILD) -DDUCKDB_SOURCE="$$source" $(CMAKE_FLAGS)
	@ls -l $(SHELL_BUILD)/lakescan.duckdb_extension

test-duckdb-shell: duckdb-shell-extension
	@$(INSTALL_PYTHON) $(TEST_PACKAGES) duckdb-cli
	LAKESCAN_BUILD=$(SHELL_BUILD) $(PYTHON) -m pytest bindings/duckdb/shell $(PYTEST_FLAGS)
