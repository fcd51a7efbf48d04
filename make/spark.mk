# The Spark plugin: see docs/spark.md.

# The Spark releases to build for and test on. The others are 4.0 and 3.4.
SPARK ?= 4.1 3.5

SPARK_BUILD := $(BUILD)/spark
SPARK_LIBRARY := $(SPARK_BUILD)/native/liblakescan_jni.so
SPARK_SOURCES = bindings/spark/pom.xml $(shell find bindings/spark/src)

# One environment cannot hold several PySparks, so each has a folder in the cache.
PYSPARK := $(CACHE)/pyspark
PYSPARK_4.1 := $(PYSPARK)-4.1.3
PYSPARK_4.0 := $(PYSPARK)-4.0.4
PYSPARK_3.5 := $(PYSPARK)-3.5.8
PYSPARK_3.4 := $(PYSPARK)-3.4.4
PYSPARKS = $(foreach release,$(SPARK),$(PYSPARK_$(release)))

# --quiet would hide the compiler's warnings, which fail the build.
MAVEN := MAVEN_OPTS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' mvn --batch-mode \
	-Dorg.slf4j.simpleLogger.defaultLogLevel=warn

.PHONY: spark spark-library test-spark

spark: $(SPARK:%=$(SPARK_BUILD)/lakescan-spark-%.jar)

spark-library: deps all
	@$(INSTALL_SYSTEM) default-jdk-headless maven
	@CMAKE_SOURCE=bindings/spark/native $(COMPILE) $(SPARK_BUILD)/native \
		-DLAKESCAN_LIBRARY=$(abspath $(BUILD))/liblakescan.so.0

# The empty recipe makes make look at the file's time again.
$(SPARK_LIBRARY): spark-library ;

$(SPARK_BUILD)/lakescan-spark-%.jar: $(SPARK_LIBRARY) $(SPARK_SOURCES)
	@rm -rf $@ $(SPARK_BUILD)/$*
	$(MAVEN) --file bindings/spark --activate-profiles $* \
		-Dlakescan.build=$(abspath $(SPARK_BUILD)) \
		build-helper:add-source resources:resources scala:compile compiler:compile jar:jar

$(PYSPARK)-%/pyspark:
	@$(INSTALL_PYTHON) --no-compile --target $(@D) pyspark==$*

# A session keeps about one core busy, so the halves of each release's battery run side by side.
test-spark: spark $(PYSPARKS:%=%/pyspark)
	@$(INSTALL_SYSTEM) lint
	@$(INSTALL_PYTHON) $(TEST_PACKAGES)
	clang-tidy-14 --quiet -p $(SPARK_BUILD)/native bindings/spark/native/scan.c
	@printf '%s\n' $(foreach folder,$(PYSPARKS),$(folder):1 $(folder):2) | \
		LAKESCAN_BUILD=$(BUILD) xargs -P $(JOBS) -I {} sh -c \
		'run={}; log=$(SPARK_BUILD)/$$(basename $$run).log; \
		PYTHONPATH=$${run%:*} "$$@" --half $${run##*:} >$$log 2>&1; \
		status=$$?; cat $$log; exit $$status' \
		- $(PYTHON) -m pytest bindings/spark/tests $(PYTEST_FLAGS)

# The newest release that all three formats have a connector for.
BENCH_SPARK ?= 4.0

ifneq ($(filter spark comet,$(or $(SUITES),spark)),)
bench: $(SPARK_BUILD)/lakescan-spark-$(BENCH_SPARK).jar $(PYSPARK_$(BENCH_SPARK))/pyspark
bench: export PYTHONPATH := $(PYSPARK_$(BENCH_SPARK))
endif
