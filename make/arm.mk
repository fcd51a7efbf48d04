# The NEON kernels, cross-built for 64-bit Arm and tested under qemu-user.

ARM_LIBRARIES := $(CACHE)/arm64
ARM_BUILD = $(BUILD)/arm

.PHONY: test-arm

# `make lint` sees only what this machine compiles, so clang-tidy runs here.
test-arm:
	@$(INSTALL_SYSTEM) cmake ninja-build pkg-config lint gcc-aarch64-linux-gnu \
		libc6-dev-arm64-cross qemu-user
	@scripts/unpack-arm64 $(ARM_LIBRARIES) libcmocka-dev libsnappy-dev
	@CMAKE_SOURCE=tests/arm $(COMPILE) $(ARM_BUILD) -DLAKESCAN_WERROR=ON \
		-DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/cmake/Arm64Toolchain.cmake \
		-DARM64_LIBRARIES=$(ARM_LIBRARIES)
	cd $(ARM_BUILD) && $(CTEST)
	clang-format-14 --dry-run --Werror src/simd/arm/*.[ch]
	printf '%s\n' src/simd/arm/*.c | xargs -n 1 -P $(JOBS) clang-tidy-14 --quiet -p $(ARM_BUILD) \
		--extra-arg=-fno-caret-diagnostics
