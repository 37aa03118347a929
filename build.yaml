# The Dockerfile names its own base images and takes nothing from here. This
# file keeps the Supervisor from taking some other build.* file for it.
build_from: docker.io/library/debian:trixie-slim
