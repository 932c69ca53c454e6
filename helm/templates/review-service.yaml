{{- if (.Values.review).enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "bgplan.fullname" . }}-review
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bgplan.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "bgplan.reviewSelector" . | nindent 4 }}
  ports:
    - { name: http, port: 8081, targetPort: http }
{{- end }}
