# docker build -t adaflow .
# docker run --rm --network host adaflow                      the demo
# docker run --rm --user "$(id -u)" -v "$PWD:/data" adaflow process clip.mp4 -o flow

# Both stages must be the same release of Debian, as the program links its libraries.
ARG DEBIAN=bookworm

FROM golang:1.26-${DEBIAN} AS build
WORKDIR /src
COPY go.mod go.sum ./
COPY scripts/setup.sh scripts/
RUN scripts/setup.sh build && go mod download
# gocv takes a minute to compile, so it gets a layer that outlives changes to the source.
RUN go build -trimpath gocv.io/x/gocv
COPY . .
RUN go build -trimpath -ldflags=-s -o /out/adaflow ./cmd/adaflow \
    && scripts/runtime-packages.sh /out/adaflow >/out/packages

FROM debian:${DEBIAN}-slim
COPY --from=build /out/packages /usr/local/share/adaflow/packages
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive xargs -a /usr/local/share/adaflow/packages \
        apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --groups video --create-home adaflow \
    && install -d -o adaflow /data
COPY --from=build /out/adaflow /usr/local/bin/adaflow
USER 10001
WORKDIR /data
EXPOSE 8080/tcp 8080/udp
ENTRYPOINT ["adaflow"]
# Beyond loopback the server needs a token: it takes ADAFLOW_TOKEN, or makes one and prints it.
CMD ["serve", "--listen", ":8080"]
