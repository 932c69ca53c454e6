image: { repository: registry.example.com/film/bgplan, tag: 20261225, pullPolicy: Always }
imagePullSecrets: [{ name: registry }]
secret: { name: bgplan }
store: postgresql
settings:
  OPENAI_BASE_URL: http://models.example.com:8000/v1
  BGPLAN_PREFIX: film.bg
  BGPLAN_MODEL: costs-$(BGPLAN_JUDGE)
  BGPLAN_EXTRA_BODY: { service_tier: flex, seed: 20261225, provider: { order: [a, $(b)] } }
  BGPLAN_MAX_EPISODES: 5
  BGPLAN_MAX_DEFAULTED: 0
  BGPLAN_TOKENS_PER_MINUTE: 30000000
  BGPLAN_RETRY_DELAYS: [1, 604800]
  BGPLAN_DRAIN_SECONDS: 45.5
  BGPLAN_HTTP_PORT: 9090
  BGPLAN_IMAGES_URL: s3://film/images
  BGPLAN_IMAGE_PRICE: 0.04 USD
prompts: { configMapName: prompts }
caBundle: { secretName: broker-ca, key: root.pem }
declare: { podAnnotations: { example.com/sidecar: "false" } }
review:
  enabled: true
  replicaCount: 2
  ingressFrom: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress } } }]
keda: { enabled: true, maxReplicas: 6 }
podMonitor: { enabled: true, labels: { release: monitoring } }
alerts:
  enabled: true
  labels: { release: monitoring }
  alertLabels: { team: storyboard }
  rabbitmqLabels: { vhost: / }
networkPolicy:
  enabled: true
  ingressFrom: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } } }]
serviceAccountName: planner
priorityClassName: system-cluster-critical
podAnnotations: { example.com/sidecar: "true" }
podLabels: { team: storyboard }
nodeSelector: { kubernetes.io/os: linux }
tolerations: [{ key: spot, operator: Exists }]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - { weight: 1, preference: { matchExpressions: [{ key: spot, operator: Exists }] } }
extraEnv: [{ name: TZ, value: UTC }, { name: AWS_ENDPOINT_URL, value: "http://s3.example.com:9000" }]
extraVolumes: [{ name: scratch, emptyDir: {} }]
extraVolumeMounts: [{ name: scratch, mountPath: /scratch }]
