# The tests against real servers. Those against mocks are in tests/stores, and part of `make test`.

STORE_SERVERS ?= $(CACHE)/store-servers

.PHONY: test-stores

test-stores: build-tests
	@$(INSTALL_PYTHON) $(TEST_PACKAGES) --requirement requirements/stores.txt
	@scripts/install-store-servers $(STORE_SERVERS)
	LAKESCAN_BUILD=$(TEST_BUILD) STORE_SERVERS=$(STORE_SERVERS) $(PYTHON) -m pytest \
		tests/real_stores $(PYTEST_FLAGS)
