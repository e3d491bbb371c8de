# NOT RUN: this image has never been built by the project's tests.
FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends libexpat1 libgomp1 \
    && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir '/source[cluster]' \
    && useradd --create-home limnolens && install -d -o limnolens /data
USER limnolens
ENV LIMNOLENS_DATA_DIR=/data
ENTRYPOINT ["limnolens"]
