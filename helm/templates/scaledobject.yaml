{{- if .Values.keda.enabled }}
{{- $name := include "bgplan.fullname" . }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bgplan.labels" . | nindent 4 }}
  {{- if .Values.maintenance }}
  annotations:
    autoscaling.keda.sh/paused-replicas: "1"
  {{- end }}
spec:
  scaleTargetRef:
    name: {{ $name | quote }}
  minReplicaCount: {{ int .Values.keda.minReplicas }}
  maxReplicaCount: {{ int .Values.keda.maxReplicas }}
  pollingInterval: {{ int .Values.keda.pollingSeconds }}
  cooldownPeriod: {{ int .Values.keda.cooldownSeconds }}
  {{- /* Or an unreachable management API would leave the workers at zero. */}}
  fallback:
    failureThreshold: 4
    replicas: {{ max 1 .Values.keda.minReplicas }}
    {{- /* The default would also scale busy workers down to that number. */}}
    behavior: currentReplicasIfHigher
  {{- /* The retry queues need no trigger: the broker moves a retry back to the episodes queue with no worker running. */}}
  triggers:
    {{- range $queue, $perWorker := dict "episodes" .Values.settings.BGPLAN_MAX_EPISODES "suspects" 1 }}
    - type: rabbitmq
      name: {{ $queue }}
      metricType: AverageValue
      metadata:
        {{- /* Over AMQP, KEDA sees only ready messages, and would stop workers that are busy. */}}
        protocol: http
        excludeUnacknowledged: "false"
        queueName: {{ include "bgplan.queue" (list $ $queue) | quote }}
        mode: QueueLength
        value: {{ int $perWorker | quote }}
        activationValue: "0"
      authenticationRef:
        name: {{ $name | quote }}
    {{- end }}
{{- end }}
