.PHONY: bench-audit

# The peak memory of `audit` on a real API server, as the number of objects grows tenfold.
bench-audit: build
	@scripts/install-packages.sh test cluster
	@scripts/install-tools.sh cluster
	@$(BENCH_PYTHON) -m bench.audit_memory
