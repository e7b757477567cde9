.PHONY: run

# Starts the webhook on the examples, sends it their manifests and prints each verdict.
run: build
	@scripts/install-packages.sh run
	@/usr/bin/python3 scripts/run_examples.py build/projectgate examples
