# The image of the diff service and the plugin sidecar. `make release` makes the main image, and the .deb that this
# installs: build with dist/ as the context.
# It takes helm and kustomize from the Argo CD image that ARGOCD_IMAGE names, so that it renders as that Argo CD does.
ARG BASE_IMAGE=debian:bookworm-slim
ARG ARGOCD_IMAGE

FROM ${ARGOCD_IMAGE} AS argocd

FROM ${BASE_IMAGE} AS diff
ARG VERSION
COPY projectgate_${VERSION}_*.deb /tmp/
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends /tmp/*.deb ca-certificates git jsonnet openssh-client \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && useradd --uid 65532 --home-dir /tmp --no-log-init projectgate
COPY --from=argocd /usr/local/bin/helm /usr/local/bin/kustomize /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["/usr/bin/projectgate"]
