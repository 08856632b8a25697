FROM python:3.11-slim

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY toolsearch toolsearch
RUN pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

# The model is in the image, so a container starts with no network.
ARG MODEL=default
ENV TOOLSEARCH_MODEL=$MODEL TOOLSEARCH_CACHE_DIR=/models
RUN HF_HOME=/tmp/hub toolsearch search "warm up" --catalog toolsearch/cli/demo.yaml \
    && rm -rf /tmp/hub && mkdir -p /models && chmod -R a+rX /models \
    && useradd --create-home toolsearch && install -d -o toolsearch /data

USER toolsearch
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["toolsearch"]
CMD ["serve", "--host", "0.0.0.0"]
