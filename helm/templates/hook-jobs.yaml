{{- range $weight, $command := include "bgplan.hooks" . | fromYamlArray }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "bgplan.fullname" $ }}-{{ $command }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "bgplan.labels" $ | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: {{ quote $weight }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  {{- /* Inside Helm's default timeout of 5 minutes, so that the error names this Job. */}}
  activeDeadlineSeconds: 270
  {{- /* A failed Job stays for its logs, and helm uninstall removes no hook. */}}
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      {{- include "bgplan.podMetadata" (list $ $command) | nindent 6 }}
    spec:
      {{- include "bgplan.podSpec" (list $ $command) | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: {{ $command }}
          args: [{{ $command }}]
          {{- include "bgplan.container" (list $ $command) | nindent 10 }}
{{- end }}
