{{/* Short enough that no suffix, nor the hash in a pod's name, is ever cut. */}}
{{- define "bgplan.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-bgplan" .Release.Name) (contains "bgplan" .Release.Name) -}}
{{- $name = .Values.fullnameOverride | default $name | replace "." "-" -}}
{{- if gt (len $name) 45 -}}
{{- $name = printf "%s-%s" (trunc 36 $name | trimSuffix "-") (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "bgplan.releaseSelector" -}}
app.kubernetes.io/name: bgplan
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "bgplan.workerSelector" -}}
{{ include "bgplan.releaseSelector" . }}
app.kubernetes.io/component: worker
{{- end }}

{{- define "bgplan.reviewSelector" -}}
{{ include "bgplan.releaseSelector" . }}
app.kubernetes.io/component: review
{{- end }}

{{- define "bgplan.labels" -}}
{{ include "bgplan.releaseSelector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes (list $ EXTRA_LABELS). The chart's own labels win. */}}
{{- define "bgplan.labelsWith" -}}
{{- merge (include "bgplan.labels" (first .) | fromYaml) (last .) | toYaml -}}
{{- end }}

{{- define "bgplan.image" -}}
{{- $image := .Values.image -}}
{{- if $image.digest -}}
{{ $image.repository }}@{{ $image.digest }}
{{- else -}}
{{ $image.repository }}:{{ include "bgplan.text" $image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end }}

{{/* Takes (list $ "episodes"). */}}
{{- define "bgplan.queue" -}}
{{ (first .).Values.settings.BGPLAN_PREFIX }}.{{ last . }}
{{- end }}

{{/* Helm holds a number from a values file as a float, which toString would write as 1e+06. */}}
{{- define "bgplan.text" -}}
{{- if kindIs "string" . -}}
{{ . }}
{{- else if kindIs "slice" . -}}
{{ toJson . | trimAll "[]" }}
{{- else -}}
{{ toJson . }}
{{- end -}}
{{- end }}
