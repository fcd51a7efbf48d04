# The Rust pieces: the kernel engine's plugin, and the DataFusion table provider with its wheel.

KERNEL_CARGO := scripts/cargo contrib/kernel
KERNEL_PLUGIN := $(CACHE)/cargo/release/liblakescan_kernel.so
DATAFUSION_CARGO = LAKESCAN_LIB_DIR=$(abspath $(TEST_BUILD)) scripts/cargo bindings/datafusion
ADAPTER_CARGO = LAKESCAN_LIB_DIR=$(abspath $(BUILD))-wheel/link scripts/cargo bindings/datafusion/python
CARGO_FLAGS := --release --locked

.PHONY: kernel-plugin kernel test-kernel test-datafusion datafusion-wheel lint-datafusion

WHEELS += datafusion-wheel

# clippy stands in for rustc, since `cargo clippy` would compile every dependency a second time.
test-kernel test-datafusion lint-datafusion: export RUSTC_WORKSPACE_WRAPPER := clippy-driver
test-kernel test-datafusion lint-datafusion: export CLIPPY_ARGS := -Dwarnings

# Cargo goes by file times, so it could take another checkout's build in the cache for this one's.
# Hence each `clean`, which leaves the dependencies alone.
kernel-plugin:
	@$(INSTALL_SYSTEM) build
	@$(KERNEL_CARGO) clean --quiet $(CARGO_FLAGS) --package lakescan-kernel
	$(KERNEL_CARGO) build $(CARGO_FLAGS)

kernel: deps all kernel-plugin
	install $(KERNEL_PLUGIN) $(BUILD)

test-kernel: build-tests kernel-plugin
	install $(KERNEL_PLUGIN) $(TEST_BUILD)
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	$(KERNEL_CARGO) fmt --check
	LAKESCAN_BUILD=$(TEST_BUILD) $(PYTHON) -m pytest tests/kernel $(PYTEST_FLAGS)

test-datafusion: build-tests kernel-plugin
	install $(KERNEL_PLUGIN) $(TEST_BUILD)
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	PYTHONPATH=tests $(PYTHON) bindings/datafusion/tests/write_tables.py $(TEST_BUILD)/datafusion-tables
	@$(DATAFUSION_CARGO) clean --quiet --locked --package lakescan-datafusion
	$(DATAFUSION_CARGO) fmt --check
	$(DATAFUSION_CARGO) test --locked
	$(DATAFUSION_CARGO) run --locked --example sql -- \
		t=$(abspath $(TEST_BUILD))/datafusion-tables/delta/table 'SELECT region, count(*) FROM t GROUP BY 1'

datafusion-wheel: library-wheel
	@$(ADAPTER_CARGO) clean --quiet $(CARGO_FLAGS) --package lakescan-datafusion-python
	$(ADAPTER_CARGO) build $(CARGO_FLAGS)
	@bindings/datafusion/python/build-wheel $(PYTHON) $(BUILD)-datafusion \
		$(CACHE)/cargo/release/liblakescan_datafusion_python.so

# Of the wheel's crate. test-datafusion does the same for the other.
lint-datafusion: datafusion-wheel
	$(ADAPTER_CARGO) fmt --check
