FROM python:3.13-slim AS build
WORKDIR /src
RUN python -m venv /opt/ogive
COPY pyproject.toml constraints.txt README.md ./
COPY app app
RUN /opt/ogive/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
# Fonts and a renderer for the labels of a PNG in Japanese, Korean, Arabic, Hindi and other scripts.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-liberation fonts-noto-core \
        fonts-noto-cjk librsvg2-bin \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --no-create-home ogive \
    && install -d -o ogive -g ogive -m 0700 /data
COPY --from=build /opt/ogive /opt/ogive
ENV PATH=/opt/ogive/bin:$PATH OGIVE_DATA_DIR=/data
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=20s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=2)"]
ENTRYPOINT ["ogive", "serve", "--host", "0.0.0.0"]
