# The Python package in bindings/python.

.PHONY: wheel library-wheel python-package test-python lint-python

PYTHON_PINS := --constraint requirements/python.txt
PYTHON_SITE = $(abspath $(BUILD))/python

# The adapters' files add theirs, and may be read after this one.
WHEELS += library-wheel

.SECONDEXPANSION:
wheel: $$(WHEELS)

# It holds every library which manylinux does not promise.
library-wheel:
	@$(INSTALL_SYSTEM) build ccache python3-dev
	@$(INSTALL_PYTHON) $(PYTHON_PINS) auditwheel patchelf scikit-build-core wheel
	@JOBS=$(JOBS) bindings/python/build-wheel $(PYTHON) $(BUILD)-wheel

# The tests and the benchmark import what those wheels install.
python-package: wheel
	@rm -rf $(PYTHON_SITE)
	@$(INSTALL_PYTHON) --no-index --root-user-action ignore --target $(PYTHON_SITE) dist/lakescan*.whl

test-python: python-package
	@$(INSTALL_SYSTEM) git
	@$(INSTALL_PYTHON) $(PYTHON_PINS) $(TEST_PACKAGES) datafusion mypy pandas 'ray[data]'
	PYTHONPATH=$(PYTHON_SITE) $(PYTHON) -m pytest bindings/python/tests $(PYTEST_FLAGS)

# `make lint` covers the package's Python code, and the format of its C.
lint-python: library-wheel
	@$(INSTALL_SYSTEM) lint
	clang-tidy-14 --quiet -p $(BUILD)-wheel --header-filter=bindings/python --extra-arg=-Werror \
		bindings/python/native/*.c

ifneq ($(filter python queries scan shapes stores,$(or $(SUITES),python)),)
bench: python-package
endif
