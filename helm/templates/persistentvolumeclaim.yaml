{{- $persistence := .Values.persistence | default dict }}
{{- if and (include "bgplan.isEmbedded" .) (not $persistence.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "bgplan.claim" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bgplan.labels" . | nindent 4 }}
  annotations:
    {{- /* It holds what the studio has paid for, so neither an uninstall nor a change of store deletes it. */}}
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [ReadWriteOnce]
  {{- with $persistence.storageClassName }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ $persistence.size | default "10Gi" }}
{{- end }}
