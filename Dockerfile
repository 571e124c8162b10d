# The same image that scripts/image.sh builds without Docker; see docs/image.md.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN scripts/image.sh --root-only --output /root.tar && mkdir /image && tar -xf /root.tar -C /image

FROM scratch
COPY --from=build /image /
ENV PATH=/
USER 65532:65532
ENTRYPOINT ["/rayward"]
