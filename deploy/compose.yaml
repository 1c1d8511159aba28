# Two replicas behind nginx, sharing their datasets: docker compose -f deploy/compose.yaml up
name: ogive

x-replica: &replica
  build: ..
  command: ["--workers", "2"]
  environment:
    # Passed on only where they are set.
    - OGIVE_API_KEYS
    - OGIVE_CORS_ORIGINS
  volumes:
    - datasets:/data
  read_only: true
  tmpfs:
    - /tmp
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  stop_grace_period: 30s

services:
  ogive-1: *replica
  ogive-2: *replica
  proxy:
    image: nginx:stable-alpine
    ports:
      - "127.0.0.1:8000:8080"
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      ogive-1: { condition: service_healthy, restart: true }
      ogive-2: { condition: service_healthy, restart: true }
    restart: unless-stopped

volumes:
  datasets:
