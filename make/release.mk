# Installing, packaging, and the guards on what was released.

PREFIX ?= /usr/local
SYMBOLS := tests/build/exported_symbols.txt

.PHONY: install deb symbols build-clang release-tools

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

deb: deps all
	@$(INSTALL_SYSTEM) dpkg-dev file
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/package
	@mkdir -p dist && cp -v $(BUILD)/package/*.deb dist

# Only adds: a symbol that has left the library stays listed, and fails the test.
symbols: all
	nm --dynamic --defined-only --just-symbols $(BUILD)/liblakescan.so | \
		LC_ALL=C sort --unique --output $(SYMBOLS) - $(SYMBOLS)

build-clang:
	@$(INSTALL_SYSTEM) build test clang-14
	@CC=clang-14 CXX=clang++-14 $(COMPILE) $(BUILD)-clang -DLAKESCAN_TESTS=ON -DLAKESCAN_WERROR=ON \
		$(CMAKE_FLAGS)

# What the tests of the installed copy run.
release-tools:
	@$(INSTALL_SYSTEM) dpkg-dev file fish groff-base zsh

test: release-tools
