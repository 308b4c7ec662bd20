# One lab on one host. docs/deployment.md has the steps.
name: outlive

x-outlive: &outlive
  image: outlive:local
  pull_policy: never
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  # Holds the compiled code. Each container has its own, so that none runs what another wrote.
  volumes: [/home/outlive]

x-ray: &ray
  # Ray's object store and its temporary folder.
  shm_size: 6gb

x-migrated: &migrated
  migrate:
    condition: service_completed_successfully

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: outlive
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password]
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, outlive]
      interval: 2s
      retries: 60

  migrate:
    <<: *outlive
    build: .
    pull_policy: build
    restart: "no"
    command: [migrate]
    env_file: secrets/database.env
    environment:
      OUTLIVE_MASTER_KEY_FILE: /run/secrets/master-key
    secrets: [master-key]
    networks: [database]
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *outlive
    command: [api]
    env_file: secrets/database.env
    environment:
      OUTLIVE_MASTER_KEY_FILE: /run/secrets/master-key
      OUTLIVE_HOST: 0.0.0.0
      OUTLIVE_ALLOWED_HOSTS: ${OUTLIVE_ALLOWED_HOSTS:-localhost}
      # The gateway of the network "front", through which this host's own proxy arrives.
      OUTLIVE_TRUSTED_PROXIES: 172.29.213.1
    secrets: [master-key]
    ports: ["127.0.0.1:8000:8000"]
    networks: [database, front]
    depends_on: *migrated
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/ready')"]
      start_period: 10m

  head:
    <<: [*outlive, *ray]
    command: [head]
    environment:
      OUTLIVE_CLUSTER_SECRETS: /run/secrets
    secrets: [ray-token, ray-ca.crt, ray-ca.key]
    networks: [compute]
    depends_on: *migrated

  dispatcher:
    <<: [*outlive, *ray]
    command: [dispatcher]
    env_file: secrets/database.env
    environment:
      OUTLIVE_MASTER_KEY_FILE: /run/secrets/master-key
      OUTLIVE_CLUSTER_SECRETS: /run/secrets
    secrets: [master-key, ray-token, ray-ca.crt, ray-ca.key]
    networks: [database, compute]
    depends_on: *migrated

  worker:
    <<: [*outlive, *ray]
    command: [worker]
    environment:
      OUTLIVE_CLUSTER_SECRETS: /run/secrets
      OUTLIVE_CPUS: ${OUTLIVE_WORKER_CPUS:-2}
    secrets: [ray-token, ray-ca.crt, ray-ca.key]
    networks: [compute]
    depends_on: *migrated

networks:
  front:
    ipam:
      config: [{subnet: 172.29.213.0/28, gateway: 172.29.213.1}]
  database:
    internal: true
  compute:
    internal: true

volumes:
  database: {}

secrets:
  master-key:
    file: secrets/master.key
  postgres-password:
    file: secrets/postgres-password
  ray-token:
    file: secrets/cluster/ray-token
  ray-ca.crt:
    file: secrets/cluster/ray-ca.crt
  ray-ca.key:
    file: secrets/cluster/ray-ca.key
