# Every image but Python's. Its context is dist/images/NAME, which bundle.js writes: see ./dev images.
# Nothing runs during the build, so one machine builds every architecture.

# Any image with Node.js 24 on the PATH below.
ARG BASE=gcr.io/distroless/nodejs24-debian12:nonroot
FROM ${BASE}

ENV PATH=/nodejs/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
LABEL org.opencontainers.image.licenses=Apache-2.0
COPY . /
WORKDIR /isomer
# A number, because the kubelet cannot tell from a name that it is not root.
USER 10001:10001
ENTRYPOINT ["node", "--disable-warning=ExperimentalWarning", "/isomer/main.mjs"]
CMD []
