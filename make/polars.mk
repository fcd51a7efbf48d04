# An older Polars, on which the Python tests try the route that any release can take.

.PHONY: older-polars

test-python: older-polars
test-python: export OLDER_POLARS = $(abspath $(BUILD))/older-polars

older-polars: $(BUILD)/older-polars/polars-1.44.2.dist-info

# Not through $(INSTALL_PYTHON), whose pins name the current release.
$(BUILD)/older-polars/polars-%.dist-info:
	@$(INSTALL_PYTHON) pip
	@$(PYTHON) -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
		--upgrade --target $(@D) polars==$*
