# A small cluster on one machine. See docs/cluster.md.
x-chirrup: &chirrup
  build: .
  init: true
  restart: unless-stopped
  environment:
    CHIRRUP_URL: ${CHIRRUP_URL:-http://localhost:3000}
    CHIRRUP_DATABASE_URL: postgresql://chirrup@postgres/chirrup
    CHIRRUP_VALKEY_URL: redis://valkey:6379
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose one, and put it in .env}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    valkey:
      condition: service_healthy

services:
  web:
    <<: *chirrup
    command: [serve, --host, 0.0.0.0, --workers, "2"]
    ports:
      - 127.0.0.1:3000:3000

  worker:
    <<: *chirrup
    command: [worker]
    deploy:
      replicas: 2

  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: chirrup
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one, and put it in .env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, chirrup]
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
