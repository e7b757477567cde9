.PHONY: package

# dist/projectgate_VERSION_ARCH.deb and the chart, dist/projectgate-VERSION.tgz.
package: build
	@scripts/package.sh build dist
