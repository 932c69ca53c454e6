image:
  # Required, with its registry: registry.example.com/film/bgplan. No image is published; build the Dockerfile.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  # sha256:…, in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

secret:
  # Required: an existing Secret in the release's namespace. Its keys:
  #   BGPLAN_AMQP_URL           always; for a cluster, its nodes' URLs with commas between
  #   OPENAI_API_KEY            unless settings has OPENAI_BASE_URL or BGPLAN_JUDGE: rules
  #   OPENAI_BASE_URL           only if the URL holds a credential; otherwise it goes under settings
  #   BGPLAN_EXTRA_HEADERS      if the provider needs further headers, as a JSON object
  #   BGPLAN_STORE_URL          with store: postgresql: postgresql://user:password@host:5432/database
  #   BGPLAN_REVIEW_TOKEN       with review.enabled: a long random string, such as `openssl rand -hex 32` prints
  #   RABBITMQ_MANAGEMENT_URL   with keda.enabled: http://user:password@host.namespace:15672/vhost
  name: ""
  # Whether install and upgrade read the Secret, and stop at once if it lacks something.
  verify: true

# Where plans, corrections and the model's answers are kept.
#   sqlite       a file on a persistent volume, for one replica. `pod` means the same
#   postgresql   at the Secret's BGPLAN_STORE_URL. More replicas, KEDA and the review site need it
#   none         nowhere, so every revision is drawn afresh and corrections are refused
#   ""           as sqlite, but a BGPLAN_STORE_URL in the Secret may name another file on a lasting volume
store: ""

# SQLite's volume. The claim is named NAME-store, and stays when the release is uninstalled.
persistence:
  size: 10Gi
  # The cluster's default if empty. Choose block storage: SQLite is not safe on a network file system.
  storageClassName: ""
  # A ReadWriteOnce claim of your own, in place of the chart's.
  existingClaim: ""

# Any of the worker's settings that is no secret, by its variable's name, such as BGPLAN_MODEL,
# BGPLAN_IMAGES_URL or BGPLAN_IMAGE_PRICE.
# BGPLAN_EXTRA_BODY may be written as a map.
# Those here are the worker's own defaults. The chart derives queue names, probes, scaling and alerts from them.
settings:
  BGPLAN_JUDGE: model
  BGPLAN_PREFIX: bgplan
  BGPLAN_DECLARE: true
  BGPLAN_MAX_EPISODES: 8
  BGPLAN_EPISODE_SECONDS: 1500
  BGPLAN_DRAIN_SECONDS: 120
  BGPLAN_HTTP_PORT: 8080

# An existing ConfigMap of prompts that replace the bundled ones, each under its file's name.
# It is mounted at BGPLAN_PROMPTS_DIR, by default /etc/bgplan/prompts.
prompts:
  configMapName: ""

# The authority of an amqps:// broker, from an existing Secret or ConfigMap. KEDA trusts it too.
caBundle:
  secretName: ""
  configMapName: ""
  key: ca.crt

# Runs `bgplan declare` before each install and upgrade, unless BGPLAN_DECLARE is false.
declare:
  enabled: true
  # For the pods of the hooks and the test, over podAnnotations. A mesh's sidecar that never exits must be turned off here.
  podAnnotations: {}

# Runs `bgplan migrate` before each install and upgrade, with store: postgresql.
migrate:
  enabled: true

# Stops the workers, and runs one idle pod with their settings and volume. Use `kubectl exec` in it to copy a store in
# or to restore a backup. Episodes wait in the queue meanwhile.
maintenance: false

# More than 1 needs PostgreSQL. Ignored under KEDA.
replicaCount: 1

# The site in which an art director corrects plans, behind the Service NAME-review on port 8081. Needs PostgreSQL.
review:
  enabled: false
  replicaCount: 1
  # Under networkPolicy, the peers that may reach the site. Empty admits all.
  ingressFrom: []
  # Decoding one upload may take 960 MiB.
  resources:
    requests:
      cpu: 100m
      memory: 384Mi
    limits:
      memory: 1536Mi

# Needs PostgreSQL, and KEDA 2.17 or later.
keda:
  enabled: false
  # At 0, KEDA 2.17 and 2.18 start no worker while the management API is unreachable. Use 2.19, or 1 here.
  minReplicas: 0
  maxReplicas: 4
  pollingSeconds: 15
  # Idle time before the last pod goes. Above the longest retry delay, a retry finds that pod still there.
  cooldownSeconds: 600

podMonitor:
  enabled: false
  # Those that your Prometheus selects by, such as release: kube-prometheus-stack.
  labels: {}
  interval: 30s

alerts:
  enabled: false
  # As podMonitor.labels.
  labels: {}
  # Added to every alert, for routing.
  alertLabels: {}
  # Labels that single out your broker's series, such as vhost: film.
  rabbitmqLabels: {}
  # Names of alerts to leave out.
  disabled: []

networkPolicy:
  enabled: false
  # Peers that may reach the workers' HTTP port. Empty admits all.
  ingressFrom: []
  # Egress rules besides DNS. Empty allows, to any address, the usual ports of AMQP, PostgreSQL and HTTPS, and the
  # ports of settings.OPENAI_BASE_URL and of an AWS_ENDPOINT_URL in extraEnv. In maintenance it allows Redis's too.
  egress: []

podDisruptionBudget:
  enabled: true
  maxUnavailable: 50%

# Workers serve no traffic, and the queue holds the work while all are replaced. With any lower maxUnavailable, a
# rollout stalls while the provider is out, because the new pods pause and turn unready too.
# Ignored with SQLite, where the new pod starts only once the old one has ended.
rollingUpdate:
  maxUnavailable: 100%
  maxSurge: 0

# No CPU limit: a throttled event loop misses its heartbeats.
resources:
  requests:
    cpu: 250m
    memory: 384Mi
  limits:
    memory: 1Gi

# The size of each pod's scratch space, /tmp.
cacheSizeLimit: 2Gi

# On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# Each gets the workers' labelSelector unless it has its own.
topologySpreadConstraints:
  - { topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway }
  - { topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway }

# The rest apply to the review site, the hooks and the test too, so whatever they name must exist before the install.
# The worker never calls Kubernetes, and gets no token.
serviceAccountName: ""
priorityClassName: ""
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
# For a proxy, a client certificate or the model endpoint's authority, and for the image store's folder or AWS_
# variables. Not for the worker's own settings.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

fullnameOverride: ""
