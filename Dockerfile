FROM python:3.14-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/outlive uv sync --locked --no-dev --no-editable

FROM python:3.14-slim
# Journals ask for Arial, and this font has its measures.
RUN apt-get update && apt-get install --yes --no-install-recommends fonts-liberation && rm -r /var/lib/apt/lists
RUN useradd --uid 10001 --create-home outlive
COPY --from=build /opt/outlive /opt/outlive
# The numerical code is compiled for the processor that runs it, at a container's first start.
ENV PATH=/opt/outlive/bin:$PATH \
    NUMBA_CACHE_DIR=/home/outlive/numba
USER 10001
WORKDIR /home/outlive
ENTRYPOINT ["outlive"]
