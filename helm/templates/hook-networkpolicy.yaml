{{- /* When the hooks run, the release's policy is missing or still the old one. */}}
{{- if and .Values.networkPolicy.enabled (include "bgplan.hooks" . | fromYamlArray) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "bgplan.fullname" . }}-hooks
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bgplan.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  podSelector:
    matchLabels:
      {{- include "bgplan.releaseSelector" . | nindent 6 }}
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [declare, migrate] }
  policyTypes: [Ingress, Egress]
  egress:
    {{- include "bgplan.egress" . | nindent 4 }}
{{- end }}
