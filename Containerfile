# The default target is the webhook's image, which `make release` also makes, with no container engine.
# The target `diff` adds a shell, git, jsonnet, and the helm and kustomize of the Argo CD image that ARGOCD_IMAGE
# names, so that it renders as that Argo CD does.
ARG BASE_IMAGE=debian:bookworm-slim
ARG ARGOCD_IMAGE=scratch
# The build gets libjq 1.8 from conda-forge, with this image's micromamba.
ARG MICROMAMBA_IMAGE=mambaorg/micromamba:2.3.2

FROM ${MICROMAMBA_IMAGE} AS micromamba

FROM ${BASE_IMAGE} AS build
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates dpkg-dev file make
COPY --from=micromamba /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY . .
RUN make build CMAKE_FLAGS="-DPROJECTGATE_TESTS=OFF -DPROJECTGATE_JQ=conda-forge"
RUN cpack --config build/CPackConfig.cmake -B /package \
 && scripts/release/image-root.sh build /image /etc/ssl/certs/ca-certificates.crt

FROM ${ARGOCD_IMAGE} AS argocd

FROM ${BASE_IMAGE} AS diff
COPY --from=build /package/*.deb /tmp/
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends /tmp/*.deb ca-certificates git jsonnet openssh-client \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && useradd --uid 65532 --home-dir /tmp --no-log-init projectgate
COPY --from=argocd /usr/local/bin/helm /usr/local/bin/kustomize /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["/usr/bin/projectgate"]

FROM scratch
COPY --from=build /image/ /
USER 65532:65532
EXPOSE 8443 8080
ENTRYPOINT ["/usr/bin/projectgate"]
