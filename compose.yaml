services:
  toolsearch:
    build: .
    environment:
      TOOLSEARCH_DATABASE_URL: postgresql://toolsearch@postgres/toolsearch
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
      TOOLSEARCH_ROOT_KEY: ${TOOLSEARCH_ROOT_KEY:-}
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 70s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: toolsearch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - catalog:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, toolsearch]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  catalog:
