.PHONY: fuzz fuzzers

FUZZ_SECONDS ?= 600
FUZZERS ?= $(patsubst fuzz/%_fuzz.cpp,%,$(wildcard fuzz/*_fuzz.cpp))

# Runs each target in FUZZERS for FUZZ_SECONDS; `make -j` runs several at once. Findings land in build/fuzz/.
fuzz: $(addprefix fuzz-,$(FUZZERS))

fuzz-%: fuzzers
	@mkdir -p build/fuzz/corpus/$*
	@build/fuzz/$*_fuzz build/fuzz/corpus/$* fuzz/seeds/$* -max_total_time=$(FUZZ_SECONDS) -timeout=60 \
	  -artifact_prefix=build/fuzz/$*- >build/fuzz/$*.log 2>&1 || { tail -n 40 build/fuzz/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 build/fuzz/$*.log)"

fuzzers:
	@scripts/install-packages.sh build clang
	@cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Fuzz \
	  -DPROJECTGATE_SANITIZE=fuzzer-no-link,address,undefined
	@cmake --build build/fuzz -j $(JOBS) --target fuzzers
