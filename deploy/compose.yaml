# NOT RUN: the project's tests have no Docker. They run the same settings against PostgreSQL, Redis
# and an S3 server started directly, so try this file before you rely on it.
#
# Put DOMAIN, POSTGRES_PASSWORD (letters and digits), LIMNOLENS_ADMIN_TOKEN, LIMNOLENS_STORAGE_URL
# and your bucket's AWS_* variables in deploy/.env, then: docker compose -f deploy/compose.yaml up -d

x-limnolens: &limnolens
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    LIMNOLENS_DATABASE_URL: postgresql://limnolens:${POSTGRES_PASSWORD:?}@postgres/limnolens
    LIMNOLENS_QUEUE_URL: redis://redis
    LIMNOLENS_STORAGE_URL: ${LIMNOLENS_STORAGE_URL:?}
    LIMNOLENS_ADMIN_TOKEN: ${LIMNOLENS_ADMIN_TOKEN:?}
    LIMNOLENS_PUBLIC_URL: https://${DOMAIN:?}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  server:
    <<: *limnolens
    command: [serve, --host, 0.0.0.0, --no-worker]
    deploy: { replicas: 2 }

  worker:
    <<: *limnolens
    command: [worker]

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment: { DOMAIN: "${DOMAIN:?}", UPSTREAMS: "server:8000" }
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment: { POSTGRES_USER: limnolens, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?}" }
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, limnolens], interval: 5s }
    volumes: ["database:/var/lib/postgresql/data"]

  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  certificates:
  database:
