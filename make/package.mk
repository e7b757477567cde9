.PHONY: package release

package release: override CMAKE_FLAGS += -DPROJECTGATE_JQ=conda-forge

# dist/projectgate_VERSION_ARCH.deb and the chart, dist/projectgate-VERSION.tgz.
package: build
	@scripts/package.sh build dist
	@ls dist/*.deb dist/*.tgz

# Those two, the image, the tarball, the SBOM and their checksums.
release: build
	@scripts/release.sh build dist
