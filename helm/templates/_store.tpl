{{/* sqlite, postgresql or none. */}}
{{- define "bgplan.database" -}}
{{- ternary "sqlite" .Values.store (has .Values.store (list "" "pod")) -}}
{{- end }}

{{- define "bgplan.isEmbedded" -}}
{{- if eq (include "bgplan.database" .) "sqlite" }}true{{ end -}}
{{- end }}

{{- define "bgplan.dataFolder" -}}
/var/lib/bgplan
{{- end }}

{{/* Here and elsewhere, (.Values.NAME).field allows for --reuse-values from a chart that had no NAME. */}}
{{- define "bgplan.claim" -}}
{{- (.Values.persistence).existingClaim | default (printf "%s-store" (include "bgplan.fullname" .)) -}}
{{- end }}

{{/* Takes (list $ COMPONENT). The hooks run before the claim exists. */}}
{{- define "bgplan.mountsStore" -}}
{{- if has (last .) (list "worker" "doctor") }}{{ include "bgplan.isEmbedded" (first .) }}{{ end -}}
{{- end }}

{{- define "bgplan.checkStore" -}}
{{- $values := .Values -}}
{{- $postgresql := "Set store=postgresql, and put a postgresql:// URL in the Secret as BGPLAN_STORE_URL" -}}
{{- if eq $values.store "redis" -}}
{{- fail (printf "store: Redis is no longer a store. %s. Before any worker starts, copy Redis into it with `bgplan migrate --from`; docs/deployment.md has the steps" $postgresql) -}}
{{- end -}}
{{- if and ($values.review).enabled (ne $values.store "postgresql") -}}
{{- fail (printf "review.enabled: the review site needs PostgreSQL. %s" $postgresql) -}}
{{- end -}}
{{- if include "bgplan.isEmbedded" . -}}
{{- if $values.keda.enabled -}}
{{- fail (printf "keda.enabled: KEDA needs PostgreSQL, because SQLite serves one pod. %s" $postgresql) -}}
{{- end -}}
{{- if gt (int $values.replicaCount) 1 -}}
{{- fail (printf "replicaCount: more than one replica needs PostgreSQL, because SQLite serves one pod. %s" $postgresql) -}}
{{- end -}}
{{- $folder := include "bgplan.dataFolder" . -}}
{{- range $values.extraEnv -}}
{{- if eq .name "XDG_DATA_HOME" -}}
{{- fail "extraEnv: XDG_DATA_HOME would move the store off its volume. To use a volume of your own, set persistence.existingClaim" -}}
{{- end -}}
{{- end -}}
{{- range $values.extraVolumeMounts -}}
{{- if hasPrefix (printf "%s/" $folder) (printf "%s/" (clean .mountPath)) -}}
{{- fail (printf "extraVolumeMounts: %s holds the store. To use a volume of your own, set persistence.existingClaim" $folder) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end }}

{{/* Takes (list $ URL), with the Secret's BGPLAN_STORE_URL. */}}
{{- define "bgplan.checkStoreUrl" -}}
{{- $values := (first .).Values -}}
{{- $url := trim (last .) -}}
{{- $where := printf "Secret %s: BGPLAN_STORE_URL" $values.secret.name -}}
{{- $isPostgresql := regexMatch "^postgres(ql)?://" $url -}}
{{- if regexMatch "^rediss?://" $url -}}
{{- fail (printf "%s names Redis, which is no longer a store. Copy it with `bgplan migrate --from`; docs/deployment.md has the steps" $where) -}}
{{- else if eq $values.store "postgresql" -}}
{{- if not $isPostgresql }}{{ fail (printf "%s must be a postgresql:// URL, since store=postgresql" $where) }}{{ end -}}
{{- else if $isPostgresql -}}
{{- fail (printf "%s names PostgreSQL, so set store=postgresql" $where) -}}
{{- else if and (ne (lower $url) "none") (not (include "bgplan.isOnLastingVolume" (list (first .) (trimPrefix "sqlite:///" $url)))) -}}
{{- fail (printf "%s names a file that would be lost with the pod. Remove the key, and the store goes on the chart's persistent volume" $where) -}}
{{- end -}}
{{- end }}

{{/* Takes (list $ PATH). The innermost mount decides. */}}
{{- define "bgplan.isOnLastingVolume" -}}
{{- $values := (first .).Values -}}
{{- $path := clean (last .) -}}
{{- $lasts := dict "/tmp/" false (printf "%s/" (include "bgplan.dataFolder" .)) true -}}
{{- range $mount := $values.extraVolumeMounts -}}
{{- range $values.extraVolumes -}}
{{- if eq .name $mount.name -}}
{{- $_ := set $lasts (printf "%s/" (clean $mount.mountPath)) (or (hasKey . "persistentVolumeClaim") (hasKey . "hostPath")) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- $isLasting := false -}}
{{- range $folder, $doesLast := $lasts -}}
{{- if hasPrefix $folder $path }}{{ $isLasting = $doesLast }}{{ end -}}
{{- end -}}
{{- if $isLasting }}true{{ end -}}
{{- end }}
