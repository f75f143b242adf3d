# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Cipherlane beside a CARLA server, which needs an NVIDIA GPU and the NVIDIA Container Toolkit.
# From the root of the checkout:
#   docker compose -f docker/compose.carla.yaml up --build --exit-code-from cipherlane
# No port is published: anyone who reaches CARLA's can control it.
name: cipherlane

services:
  carla:
    image: carlasim/carla:0.9.16  # the version of requirements/carla.in
    command: [bash, CarlaUE4.sh, -RenderOffScreen, -nosound]
    environment:
      NVIDIA_DRIVER_CAPABILITIES: all
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/2000"]
      interval: 5s
      start_period: 5m

  cipherlane:
    build: {context: .., dockerfile: docker/Dockerfile}
    depends_on:
      carla: {condition: service_healthy}
    init: true
    shm_size: 256m  # for Fast DDS
    stop_grace_period: 1m  # for the report
    volumes:
      - ../runs:/cipherlane/bags/runs
    command:
      - run
      - carla
      - --set=traffic.host=carla
      - --set=traffic.timeout_s=60
      - --set=traffic.town=${TOWN:-Town10HD_Opt}
      - --set=traffic.vehicles=${VEHICLES:-100}
      - --set=traffic.tick=true
