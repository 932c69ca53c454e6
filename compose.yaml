# For local use only: the passwords are public, so every port is bound to loopback.
name: bgplan

services:
  rabbitmq:
    image: docker.io/library/rabbitmq:4.2-management
    hostname: rabbitmq # RabbitMQ files its data under the host's name.
    environment:
      RABBITMQ_DEFAULT_USER: guest
      RABBITMQ_DEFAULT_PASS: guest
    ports:
      - 127.0.0.1:5672:5672
      - 127.0.0.1:15672:15672
    volumes:
      - rabbitmq:/var/lib/rabbitmq
    healthcheck:
      # Not rabbitmq-diagnostics: run as root during the first boot, it writes a cookie that the server can't read.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 3s
      retries: 40

  postgresql:
    image: docker.io/library/postgres:17
    environment:
      POSTGRES_USER: bgplan
      POSTGRES_PASSWORD: bgplan
    ports:
      - 127.0.0.1:${POSTGRESQL_PORT:-5432}:5432 # For `bgplan status` and `bgplan review` on the host.
    volumes:
      - postgresql:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: during the first boot, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bgplan]
      interval: 3s
      retries: 40

  worker:
    build: .
    depends_on:
      rabbitmq: { condition: service_healthy }
      postgresql: { condition: service_healthy }
    environment:
      BGPLAN_AMQP_URL: amqp://guest:guest@rabbitmq:5672/
      BGPLAN_STORE_URL: postgresql://bgplan:bgplan@postgresql:5432/bgplan
      BGPLAN_JUDGE: ${BGPLAN_JUDGE:-}
      BGPLAN_MODEL: ${BGPLAN_MODEL:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    extra_hosts:
      - host.docker.internal:host-gateway # For a model server on the host.
    ports:
      - 127.0.0.1:8080:8080
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 150s # The default drain, and time to hand the rest back.
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8080/readyz')"]
      interval: 5s
      start_period: 30s

volumes:
  rabbitmq:
  postgresql:
