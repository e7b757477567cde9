# The other targets are in make/. CONTRIBUTING.md lists them all.
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
export PROJECTGATE_TOOLS ?= $(HOME)/.cache/projectgate/tools

.PHONY: build install quick
.DEFAULT_GOAL := build

# An optimised build/projectgate.
build:
	@scripts/install-packages.sh build
	@cmake -S . -B build -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build build -j $(JOBS)

install: build
	@cmake --install build --prefix $(PREFIX)

# An unoptimised build/quick/projectgate and build/quick/unit_tests, for the edit loop.
quick:
	@scripts/install-packages.sh build clang
	@test -f build/quick/build.ninja || cmake -S . -B build/quick -G Ninja --log-level=WARNING \
	  -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Quick -DPROJECTGATE_WERROR=ON
	@cmake --build build/quick -j $(JOBS) --target $(or $(TARGETS),projectgate unit_tests)

include make/*.mk
