# Untried: no image has been built from this file. docs/operations.md shows how to run it.
FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends g++
COPY pyproject.toml requirements.txt README.md /source/
COPY apps /source/apps
COPY ml /source/ml
COPY templates /source/templates
COPY static /source/static
COPY scripts/annoy-compiler-args /source/scripts/
# Give PyTorch's index of CPU builds here, or the image has several gigabytes of CUDA.
ARG PIP_EXTRA_INDEX_URL
RUN python -m venv /opt/goeswith
# Annoy would otherwise be compiled for this machine's processor, and could crash on another.
RUN ANNOY_COMPILER_ARGS="$(cat /source/scripts/annoy-compiler-args)" /opt/goeswith/bin/pip install --no-cache-dir /source

FROM python:3.11-slim-bookworm
COPY --from=build /opt/goeswith /opt/goeswith
RUN useradd --create-home goeswith && install --directory --owner goeswith /data
USER goeswith
ENV PATH=/opt/goeswith/bin:$PATH GOESWITH_HOME=/data HF_HOME=/data/models
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["goeswith"]
CMD ["serve", "--host", "0.0.0.0"]
