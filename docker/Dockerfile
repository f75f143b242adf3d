# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# From the root of the checkout:
#   docker build -f docker/Dockerfile -t cipherlane .
#   docker run --rm -it --init --shm-size=256m -v "$PWD/runs:/cipherlane/bags/runs" cipherlane
# Arguments after the image's name go to ./cipherlane; the default is `demo`.
FROM ros:humble

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ros-humble-rmw-cyclonedds-cpp \
    && rm -rf /var/lib/apt/lists/*

ENV CIPHERLANE_CACHE=/var/cache/cipherlane
WORKDIR /cipherlane
COPY . .
RUN PIP_NO_CACHE_DIR=1 ./cipherlane setup && rm -rf /var/lib/apt/lists/*
RUN bash -c 'source "$(./cipherlane env)" \
    && pip install --no-cache-dir --require-hashes --requirement requirements/carla.txt'

ENTRYPOINT ["/cipherlane/cipherlane"]
CMD ["demo"]
