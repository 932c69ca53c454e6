{{/*
What all pods share. The hooks run before any resource of the release exists, so a pod's settings are in its own spec.
That also replaces the workers whenever a setting changes.

podMetadata, podSpec and container take (list $ COMPONENT).
*/}}

{{- define "bgplan.podMetadata" -}}
{{- $root := first . -}}
{{- $own := include "bgplan.releaseSelector" $root | fromYaml -}}
labels:
  {{- merge (dict "app.kubernetes.io/component" (last .)) $own $root.Values.podLabels | toYaml | nindent 2 }}
{{- $annotations := deepCopy $root.Values.podAnnotations }}
{{- if has (last .) (list "declare" "migrate" "doctor") }}
{{- $annotations = mergeOverwrite $annotations $root.Values.declare.podAnnotations }}
{{- end }}
{{- with $annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "bgplan.podSpec" -}}
{{- $mountsStore := include "bgplan.mountsStore" . -}}
{{- $joinsWorker := and $mountsStore (eq (last .) "doctor") -}}
{{- with $root := first . -}}
automountServiceAccountToken: false
{{- /* A Service named bgplan-http would otherwise set BGPLAN_HTTP_PORT to tcp://…. */}}
enableServiceLinks: false
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $field := list "serviceAccountName" "priorityClassName" "imagePullSecrets" "nodeSelector" "tolerations" }}
{{- with get $root.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- if $joinsWorker }}
{{- /* The volume attaches to one node, and SQLite's locks hold only within one. */}}
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels:
            {{- include "bgplan.workerSelector" . | nindent 12 }}
{{- else if .Values.affinity }}
affinity:
  {{- toYaml .Values.affinity | nindent 2 }}
{{- end }}
volumes:
  {{- if $mountsStore }}
  - name: bgplan-store
    persistentVolumeClaim:
      claimName: {{ include "bgplan.claim" . | quote }}
  {{- end }}
  - name: tmp
    emptyDir:
      sizeLimit: {{ .Values.cacheSizeLimit }}
  {{- with .Values.caBundle }}
  {{- if .secretName }}
  - name: ca
    secret:
      secretName: {{ .secretName | quote }}
      items: [{ key: {{ .key | quote }}, path: ca.crt }]
  {{- else if .configMapName }}
  - name: ca
    configMap:
      name: {{ .configMapName | quote }}
      items: [{ key: {{ .key | quote }}, path: ca.crt }]
  {{- end }}
  {{- end }}
  {{- with (.Values.prompts).configMapName }}
  - name: prompts
    configMap:
      name: {{ . | quote }}
  {{- end }}
  {{- with .Values.extraVolumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "bgplan.container" -}}
{{- $mountsStore := include "bgplan.mountsStore" . -}}
{{- $component := last . -}}
{{- with $root := first . -}}
{{- $hasCa := or .Values.caBundle.secretName .Values.caBundle.configMapName -}}
{{- $promptsDir := .Values.settings.BGPLAN_PROMPTS_DIR | default "/etc/bgplan/prompts" -}}
image: {{ include "bgplan.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  {{- toYaml .Values.securityContext | nindent 2 }}
resources:
  {{- toYaml (ternary (.Values.review).resources .Values.resources (eq $component "review")) | nindent 2 }}
env:
  {{- range $name, $value := .Values.settings }}
  {{- if not (kindIs "invalid" $value) }}
  {{- with include "bgplan.text" $value }}
  - name: {{ $name }}
    {{- /* Kubernetes expands $(NAME), and reads $$ as $. */}}
    value: {{ replace "$" "$$" . | quote }}
  {{- end }}
  {{- end }}
  {{- end }}
  {{- range $key, $required := include "bgplan.secretKeys" (list . $component) | fromYaml }}
  - name: {{ $key }}
    valueFrom:
      secretKeyRef:
        name: {{ $root.Values.secret.name | quote }}
        key: {{ $key }}
        optional: {{ not $required }}
  {{- end }}
  {{- if eq .Values.store "none" }}
  - name: BGPLAN_STORE_URL
    value: none
  {{- end }}
  {{- if include "bgplan.isEmbedded" . }}
  - name: XDG_DATA_HOME
    value: {{ include "bgplan.dataFolder" . }}
  {{- end }}
  {{- if $hasCa }}
  - name: BGPLAN_AMQP_CA_FILE
    value: /etc/bgplan/ca/ca.crt
  {{- end }}
  {{- if and (.Values.prompts).configMapName (not .Values.settings.BGPLAN_PROMPTS_DIR) }}
  - name: BGPLAN_PROMPTS_DIR
    value: {{ $promptsDir }}
  {{- end }}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
volumeMounts:
  {{- if $mountsStore }}
  - name: bgplan-store
    mountPath: {{ include "bgplan.dataFolder" . }}
  {{- end }}
  - name: tmp
    mountPath: /tmp
  {{- if $hasCa }}
  - name: ca
    mountPath: /etc/bgplan/ca
    readOnly: true
  {{- end }}
  {{- if (.Values.prompts).configMapName }}
  - name: prompts
    mountPath: {{ $promptsDir | quote }}
    readOnly: true
  {{- end }}
  {{- with .Values.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes (list $ COMPONENT). The keys that its pod takes from the Secret, each with whether it must be there. */}}
{{- define "bgplan.secretKeys" -}}
{{- $values := (first .).Values -}}
BGPLAN_AMQP_URL: true
{{- if has $values.store (list "" "postgresql") }}
BGPLAN_STORE_URL: {{ eq $values.store "postgresql" }}
{{- end }}
{{- if eq (last .) "review" }}
BGPLAN_REVIEW_TOKEN: true
{{- else }}
BGPLAN_EXTRA_HEADERS: false
OPENAI_API_KEY: {{ and (eq $values.settings.BGPLAN_JUDGE "model") (empty $values.settings.OPENAI_BASE_URL) }}
{{- if not $values.settings.OPENAI_BASE_URL }}
OPENAI_BASE_URL: false
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the path that says whether the pod is ready. */}}
{{- define "bgplan.probes" -}}
startupProbe:
  httpGet: { path: /healthz, port: http }
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 60
livenessProbe:
  httpGet: { path: /healthz, port: http }
  periodSeconds: 20
  timeoutSeconds: 10
  failureThreshold: 3
readinessProbe:
  httpGet: { path: {{ . }}, port: http }
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 2
{{- end }}

{{/* The commands that run before an install or upgrade. The one that can't be undone is last. */}}
{{- define "bgplan.hooks" -}}
{{- if and .Values.declare.enabled .Values.settings.BGPLAN_DECLARE }}
- declare
{{- end }}
{{- /* Maintenance is for a store that may need repair first. */}}
{{- if and (eq .Values.store "postgresql") (dig "enabled" true (.Values.migrate | default dict)) (not .Values.maintenance) }}
- migrate
{{- end }}
{{- end }}
