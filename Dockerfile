# Any image with Python 3.11 or later as python3, its venv module, and CA certificates.
ARG BASE_IMAGE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/build/bin:$PATH
WORKDIR /source

# pip and the build backend live in an environment of their own, which stays in this stage.
COPY requirements/build.txt requirements/runtime.txt requirements/
RUN python3 -m venv --without-pip /opt/bgplan \
 && python3 -m venv /opt/build \
 && pip install --require-hashes --only-binary :all: -r requirements/build.txt \
 && pip --python /opt/bgplan/bin/python install --require-hashes --only-binary :all: -r requirements/runtime.txt

COPY pyproject.toml README.md ./
COPY contracts contracts
COPY prompts prompts
COPY worker worker
# With no index, the install fails if the lock file lacks something that pyproject.toml asks for.
RUN pip wheel --no-deps --no-build-isolation --wheel-dir dist . \
 && pip --python /opt/bgplan/bin/python install --no-index "$(echo dist/*.whl)[redis]"

FROM ${BASE_IMAGE}
COPY --from=build /opt/bgplan /opt/bgplan
# Group 0 may write too, for platforms that choose the user themselves.
RUN install -d -o 10001 -g 0 -m 0770 /var/lib/bgplan
# The embedded store is in the data folder. A store that 0.1.0 left is looked for in the cache folder.
ENV PATH=/opt/bgplan/bin:$PATH XDG_DATA_HOME=/var/lib/bgplan XDG_CACHE_HOME=/var/cache/bgplan PYTHONUNBUFFERED=1
VOLUME /var/lib/bgplan
# Numeric, or the kubelet cannot verify runAsNonRoot.
USER 10001:10001
EXPOSE 8080 8081
# No shell in between: the worker is process 1, and gets SIGTERM itself.
ENTRYPOINT ["bgplan"]
CMD ["worker"]
