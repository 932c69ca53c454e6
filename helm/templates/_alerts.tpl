{{/* Takes (list $ "episodes"). RabbitMQ's plugin names the series by the endpoint that is scraped. */}}
{{- define "bgplan.depth" -}}
{{- $matchers := printf "queue=%q" (include "bgplan.queue" .) -}}
{{- range $label, $value := (first .).Values.alerts.rabbitmqLabels -}}
{{- $matchers = printf "%s, %s=%q" $matchers $label $value -}}
{{- end -}}
max(rabbitmq_detailed_queue_messages{ {{- $matchers -}} } or rabbitmq_queue_messages{ {{- $matchers -}} })
{{- end }}

{{- define "bgplan.alerts" -}}
{{- $pods := printf `namespace=%q, pod=~"%s-[a-z0-9]+-[a-z0-9]+"` .Release.Namespace (include "bgplan.fullname" .) -}}
{{- /* A new pod's counter may be above 0 at its first scrape, which increase() doesn't see. */ -}}
BgplanDeadLetters:
  expr: |-
    sum by (reason) (
      increase(bgplan_dead_letters_total{ {{- $pods -}} }[15m]) > 0
      or (
        max_over_time(bgplan_dead_letters_total{ {{- $pods -}} }[15m]) > 0
        unless max_over_time(bgplan_dead_letters_total{ {{- $pods -}} }[6h] offset 15m)
      )
    )
  labels: { severity: warning }
  annotations:
    summary: Episodes were dead-lettered as {{ "{{ $labels.reason }}" }}.
    description: Run `bgplan dead-letters list`; the runbook says what each reason needs.

BgplanDeadLettersWaiting:
  expr: |-
    {{ include "bgplan.depth" (list . "dead") }} > 0
  for: 1h
  labels: { severity: warning }
  annotations:
    summary: Dead letters have waited for an hour.
    description: Each is an episode with no plan. Replay or discard them.

{{- /* An average, so that a brake that lets go for moments still counts. */}}
BgplanBrakeOn:
  expr: |-
    max by (cause) (avg_over_time(bgplan_brake_on{ {{- $pods }}, cause!="store_unavailable"}[5m])) > 0.5
  for: 5m
  labels: { severity: critical }
  annotations:
    summary: Workers are paused by the model provider ({{ "{{ $labels.cause }}" }}).
    description: Episodes wait in the queue. The error is in /readyz and in the brake_on event.

BgplanNotConsuming:
  expr: |-
    max by (pod) (max_over_time(bgplan_consuming{ {{- $pods -}} }[1m])) == 0
    unless on (pod) bgplan_brake_on{ {{- $pods -}} } == 1
  for: {{ add (ceil .Values.settings.BGPLAN_DRAIN_SECONDS) 480 }}s
  labels: { severity: warning }
  annotations:
    summary: Worker {{ "{{ $labels.pod }}" }} is not consuming.
    description: The broker is away or blocked, or a queue is missing. /readyz says which.

BgplanStoreFailing:
  expr: |-
    max(avg_over_time(bgplan_brake_on{ {{- $pods }}, cause="store_unavailable"}[3m])) > 0.5
    or sum(increase(bgplan_store_errors_total{ {{- $pods -}} }[3m])) > 0
  for: 5m
  labels: { severity: critical }
  annotations:
    summary: The store is away, full or read-only.
    description: Workers pause, and episodes wait in the queue. The error is in /readyz; `bgplan doctor` checks the store.

{{- /* Every worker reports the same counts, which it reads from the store. */}}
BgplanEpisodesStuck:
  expr: |-
    max(bgplan_episodes_stuck{ {{- $pods -}} }) > 0
  for: 5m
  labels: { severity: warning }
  annotations:
    summary: Episodes are out of date, and could not be planned again.
    description: Their plans lack a change that was made to the series. `bgplan status` names each one and the cause.

BgplanEpisodesOutOfDate:
  expr: |-
    max(bgplan_episodes_out_of_date{ {{- $pods -}} } - bgplan_episodes_stuck{ {{- $pods -}} }) > 0
    unless sum(increase(bgplan_replans_total{ {{- $pods -}} }[5m])) > 0
  for: {{ add (ceil .Values.settings.BGPLAN_EPISODE_SECONDS) 300 }}s
  labels: { severity: warning }
  annotations:
    summary: Episodes are out of date, and none has been planned again within an episode's deadline.
    description: They may be behind a backlog. `bgplan status` lists them.

BgplanPlansUnpublished:
  expr: |-
    max(min_over_time(bgplan_plans_unpublished{ {{- $pods -}} }[5m])) > 0
  for: 10m
  labels: { severity: warning }
  annotations:
    summary: Plans are in the store, and have not reached the broker.
    description: Check that {{ include "bgplan.queue" (list . "plans") }} exists and is not full. Workers publish them once it takes messages.

{{- /* A single episode may take its whole deadline. `unless` also holds when no worker is there to be scraped. */}}
BgplanBacklogStalled:
  expr: |-
    (
      {{ include "bgplan.depth" (list . "episodes") }} > 0
      or {{ include "bgplan.depth" (list . "suspects") }} > 0
    )
    unless sum(increase(bgplan_episodes_total{ {{- $pods }}, outcome=~"planned|degraded|repeat|dead_lettered"}[5m])) > 0
  for: {{ add (ceil .Values.settings.BGPLAN_EPISODE_SECONDS) 300 }}s
  labels: { severity: critical }
  annotations:
    summary: Episodes are waiting, and none has finished within an episode's deadline.
    description: Check that workers run and are ready, and that the autoscaler reaches RabbitMQ.

BgplanQueueDepthMissing:
  expr: |-
    absent({{ include "bgplan.depth" (list . "episodes") }})
  for: 15m
  labels: { severity: warning }
  annotations:
    summary: Prometheus has no depth for the episodes queue, so a stalled backlog would go unnoticed.
    description: Scrape RabbitMQ at /metrics/detailed?family=queue_coarse_metrics, and check alerts.rabbitmqLabels.
{{- end }}
