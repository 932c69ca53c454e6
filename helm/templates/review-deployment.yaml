{{- if (.Values.review).enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "bgplan.fullname" . }}-review
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bgplan.labels" . | nindent 4 }}
spec:
  replicas: {{ int (.Values.review.replicaCount | default 1) }}
  selector:
    matchLabels:
      {{- include "bgplan.reviewSelector" . | nindent 6 }}
  template:
    metadata:
      {{- include "bgplan.podMetadata" (list . "review") | nindent 6 }}
    spec:
      {{- include "bgplan.podSpec" (list . "review") | nindent 6 }}
      containers:
        - name: review
          args: [review, --host, 0.0.0.0, --port, "8081"]
          {{- include "bgplan.container" (list . "review") | nindent 10 }}
          ports:
            - name: http
              containerPort: 8081
          {{- include "bgplan.probes" "/healthz" | nindent 10 }}
{{- end }}
