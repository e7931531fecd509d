# One image for every service. Build it from the root of the repository.
FROM python:3.11.12-slim-bookworm
COPY . /source
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -r /var/lib/apt/lists \
    && pip install --no-cache-dir --constraint /source/constraints.txt '/source[all]' \
    && useradd --create-home --groups dialout hazecast \
    && install --directory --mode 700 --owner hazecast /data
USER hazecast
ENV HAZECAST_HOME=/data
ENTRYPOINT ["hazecast"]
