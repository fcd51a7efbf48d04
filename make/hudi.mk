# What needs Hudi's own bundle for Spark: see docs/development.md.

# The bundle does not run on the PySpark of requirements/spark.txt, so this one lies beside it.
HUDI_PYSPARK_VERSION := 4.0.4
HUDI_PYSPARK := $(CACHE)/pyspark-$(HUDI_PYSPARK_VERSION)
HUDI_PYTHON := PYTHONPATH=$(HUDI_PYSPARK) $(PYTHON)
FIXTURES ?=

.PHONY: hudi-spark hudi-fixtures test-differential-hudi

hudi-spark:
	@$(INSTALL_SYSTEM) spark
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	@test -d $(HUDI_PYSPARK)/pyspark || \
		$(INSTALL_PYTHON) --target $(HUDI_PYSPARK) pyspark==$(HUDI_PYSPARK_VERSION)

hudi-fixtures: hudi-spark
	$(HUDI_PYTHON) -m scripts.spark --hudi $(FIXTURES)

test-differential-hudi: build-tests hudi-spark
	LAKESCAN_BUILD=$(TEST_BUILD) $(HUDI_PYTHON) -m pytest tests/differential/hudi $(PYTEST_FLAGS)
