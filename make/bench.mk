.PHONY: bench soak bench-programs

BENCH_PYTHON = PATH="$(PROJECTGATE_TOOLS)/bin:$$PATH" PYTHONPATH=tests /usr/bin/python3

# Measures projectgate beside its peers, and rewrites docs/reference/performance.md.
# PARTS=reviews runs one part, and only prints.
bench: bench-programs
	@scripts/install-packages.sh cluster
	@scripts/install-tools.sh cluster bench
	@$(BENCH_PYTHON) -m bench $(PARTS)

# A million reviews, or REVIEWS, while workers are killed, files change and clients stall.
soak: bench-programs
	@$(BENCH_PYTHON) -m bench.soak $(REVIEWS)

bench-programs: build
	@scripts/install-packages.sh test
	@cmake --build build -j $(JOBS) --target bench_floor bench_load
