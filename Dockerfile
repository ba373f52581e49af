# Any image with Rust, a C compiler, static glibc 2.36 or later and CA roots will do.
ARG BUILDER=docker.io/library/rust:1.95-slim-bookworm

FROM ${BUILDER} AS build
WORKDIR /build
COPY . .
RUN cargo build --profile dist --locked --config .cargo/static.toml --target host-tuple \
 && install -D target/*/dist/mcplatch /image/usr/local/bin/mcplatch \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
 && install -D -m 644 LICENSE /image/usr/share/doc/mcplatch/LICENSE \
 && install -d -m 1777 /image/tmp

FROM scratch
COPY --from=build /image/ /
USER 65532:65532
WORKDIR /src
ENTRYPOINT ["/usr/local/bin/mcplatch"]
