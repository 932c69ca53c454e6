{{- include "bgplan.checkValues" . }}
{{- include "bgplan.checkStore" . }}
{{- if and .Values.secret.verify .Values.secret.name }}
{{- include "bgplan.checkSecret" . }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "bgplan.fullname" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bgplan.labels" . | nindent 4 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ if .Values.maintenance }}1{{ else }}{{ int .Values.replicaCount }}{{ end }}
  {{- end }}
  strategy:
    {{- if or (include "bgplan.isEmbedded" .) .Values.maintenance }}
    {{- /* Only this waits until the old pods have ended, and so have let go of the store. */}}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate:
      {{- toYaml .Values.rollingUpdate | nindent 6 }}
    {{- end }}
  selector:
    matchLabels:
      {{- include "bgplan.workerSelector" . | nindent 6 }}
  template:
    metadata:
      {{- include "bgplan.podMetadata" (list . "worker") | nindent 6 }}
    spec:
      {{- include "bgplan.podSpec" (list . "worker") | nindent 6 }}
      {{- if .Values.maintenance }}
      {{- /* As process 1, sleep ignores SIGTERM. */}}
      terminationGracePeriodSeconds: 1
      {{- else }}
      {{- /* After the drain the worker hands back what is unfinished, and closes its connections and store. */}}
      terminationGracePeriodSeconds: {{ add (ceil .Values.settings.BGPLAN_DRAIN_SECONDS) 30 }}
      {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- $selector := dict "matchLabels" (include "bgplan.workerSelector" $ | fromYaml) }}
        {{- range . }}
        - {{ set (deepCopy .) "labelSelector" (.labelSelector | default $selector) | toYaml | nindent 10 | trim }}
        {{- end }}
      {{- end }}
      containers:
        - name: worker
          {{- include "bgplan.container" (list . "worker") | nindent 10 }}
          {{- if .Values.maintenance }}
          command: [sleep, infinity]
          {{- else }}
          ports:
            - name: http
              containerPort: {{ int .Values.settings.BGPLAN_HTTP_PORT }}
          {{- include "bgplan.probes" "/readyz" | nindent 10 }}
          {{- end }}
