{{- define "bgplan.egress" -}}
{{- /*
To any address: a cluster's resolver may be a pod, a cache on the node or a server outside.
A policy sees the port behind a Service, and OpenShift's resolver listens on 5353.
*/ -}}
- ports:
    - { protocol: UDP, port: 53 }
    - { protocol: TCP, port: 53 }
    - { protocol: UDP, port: 5353 }
    - { protocol: TCP, port: 5353 }
{{- with .Values.networkPolicy.egress }}
{{ toYaml . }}
{{- else }}
{{- $ports := list 443 5432 5671 5672 }}
{{- if .Values.maintenance }}
{{- /* Redis, for `bgplan migrate --from`. */}}
{{- $ports = concat $ports (list 6379 6380) }}
{{- end }}
{{- $urls := list .Values.settings.OPENAI_BASE_URL }}
{{- range .Values.extraEnv }}
{{- if eq .name "AWS_ENDPOINT_URL" }}{{ $urls = append $urls .value }}{{ end }}
{{- end }}
{{- range compact $urls }}
{{- $url := urlParse . }}
{{- $port := regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (ternary "80" "443" (eq $url.scheme "http")) }}
{{- $ports = append $ports (atoi $port) | uniq }}
{{- end }}
- ports:
    {{- range $ports }}
    - { protocol: TCP, port: {{ . }} }
    {{- end }}
{{- end }}
{{- end }}
