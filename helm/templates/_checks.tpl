{{/* What values.schema.json can't say, or can't explain. No message quotes a value that may be a secret. */}}
{{- define "bgplan.checkValues" -}}
{{- $values := .Values -}}
{{- if not (regexMatch `^(localhost|[^/]*[.:][^/]*)/[^:@]+$` $values.image.repository) -}}
{{- fail "image.repository: name the image that you built, with its registry and without a tag, such as registry.example.com/film/bgplan. Without a registry it would be pulled from Docker Hub" -}}
{{- end -}}
{{- if not $values.secret.name -}}
{{- fail "secret.name: name an existing Secret that holds BGPLAN_AMQP_URL; values.yaml lists its other keys" -}}
{{- end -}}
{{- range list "BGPLAN_AMQP_URL" "BGPLAN_STORE_URL" "BGPLAN_EXTRA_HEADERS" "BGPLAN_REVIEW_TOKEN" "OPENAI_API_KEY" -}}
{{- if hasKey $values.settings . -}}
{{- fail (printf "settings.%s: this is a secret; put it in the Secret that secret.name names" .) -}}
{{- end -}}
{{- end -}}
{{- if contains "?" ($values.settings.OPENAI_BASE_URL | default "") -}}
{{- fail "settings.OPENAI_BASE_URL: can't have a query" -}}
{{- end -}}
{{- if contains "@" ($values.settings.OPENAI_BASE_URL | default "") -}}
{{- fail "settings.OPENAI_BASE_URL: a URL with a user may hold a secret; put it in the Secret that secret.name names" -}}
{{- end -}}
{{- range $values.extraEnv -}}
{{- if regexMatch "^(BGPLAN_.*|OPENAI_API_KEY|OPENAI_BASE_URL)$" (upper .name) -}}
{{- fail (printf "extraEnv: %s belongs under settings or in the Secret, where the chart can see it" .name) -}}
{{- end -}}
{{- end -}}
{{- if and $values.keda.enabled (gt (int $values.keda.minReplicas) (int $values.keda.maxReplicas)) -}}
{{- fail "keda.minReplicas: is above keda.maxReplicas" -}}
{{- end -}}
{{- if and $values.caBundle.secretName $values.caBundle.configMapName -}}
{{- fail "caBundle: set secretName or configMapName, not both" -}}
{{- end -}}
{{- end }}

{{/* A pod that lacks a key only waits, so the install would end minutes later in a bare timeout. */}}
{{- define "bgplan.checkSecret" -}}
{{- $name := .Values.secret.name -}}
{{- $secret := lookup "v1" "Secret" .Release.Namespace $name -}}
{{- if $secret -}}
{{- include "bgplan.checkSecretData" (list . ($secret.data | default dict)) -}}
{{- /* Without a cluster, as in helm template, even a list comes back as nothing. */ -}}
{{- else if lookup "v1" "Secret" .Release.Namespace "" -}}
{{- fail (printf "secret.name: there is no Secret %s in namespace %s. Create it first, or set secret.verify=false if it is on its way" $name .Release.Namespace) -}}
{{- end -}}
{{- end }}

{{- define "bgplan.checkSecretData" -}}
{{- $values := (first .).Values -}}
{{- $data := last . -}}
{{- $keys := include "bgplan.secretKeys" (list (first .) "worker") | fromYaml -}}
{{- $_ := set $keys "BGPLAN_REVIEW_TOKEN" ($values.review).enabled -}}
{{- range $key, $required := merge (dict "RABBITMQ_MANAGEMENT_URL" $values.keda.enabled) $keys -}}
{{- if and $required (not (get $data $key)) -}}
{{- fail (printf "Secret %s lacks %s, which these values need" $values.secret.name $key) -}}
{{- end -}}
{{- end -}}
{{- range $key, $_ := omit $data "BGPLAN_STORE_URL" -}}
{{- if and (regexMatch "^(BGPLAN_.*|OPENAI_BASE_URL)$" $key) (not (hasKey $keys $key)) -}}
{{- fail (printf "Secret %s has %s, which would be ignored; keep it under settings only" $values.secret.name $key) -}}
{{- end -}}
{{- end -}}
{{- if and (hasKey $keys "BGPLAN_STORE_URL") $data.BGPLAN_STORE_URL -}}
{{- include "bgplan.checkStoreUrl" (list (first .) (b64dec $data.BGPLAN_STORE_URL)) -}}
{{- end -}}
{{- if and $values.keda.enabled (not (regexMatch `^https?://\S+$` (b64dec $data.RABBITMQ_MANAGEMENT_URL))) -}}
{{- fail (printf "Secret %s: RABBITMQ_MANAGEMENT_URL must be an http:// or https:// URL, with no line break after it" $values.secret.name) -}}
{{- end -}}
{{- end }}
