{{- $metadata := include "bgplan.podMetadata" (list . "doctor") | fromYaml }}
{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "bgplan.fullname" . }}-doctor
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $metadata.labels | nindent 4 }}
  annotations:
    {{- merge $hook ($metadata.annotations | default dict) | toYaml | nindent 4 }}
spec:
  {{- include "bgplan.podSpec" (list . "doctor") | nindent 2 }}
  restartPolicy: Never
  activeDeadlineSeconds: 270
  containers:
    - name: doctor
      args: [doctor]
      {{- include "bgplan.container" (list . "doctor") | nindent 6 }}
