{{- if and .Values.networkPolicy.enabled (.Values.review).enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "bgplan.fullname" . }}-review
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bgplan.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "bgplan.reviewSelector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - { protocol: TCP, port: 8081 }
      {{- with .Values.review.ingressFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
  egress:
    {{- include "bgplan.egress" . | nindent 4 }}
{{- end }}
