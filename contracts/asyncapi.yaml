asyncapi: 3.0.0
id: urn:bgplan
info:
  title: bgplan
  version: "1"
  description: |
    bgplan takes an episode's selected shots and publishes a plan of its backgrounds, or a dead letter that says why not.
    Operations are described from its side: a producer sends what it receives, and the render stage receives what it sends.

    Names are given for the default prefix, `bgplan`. Under another BGPLAN_PREFIX, that replaces it in the name of the
    exchange and of each queue; routing keys stay. `bgplan declare` creates them all. They are quorum queues with
    arguments, so declare them only passively. README.md, beside this file, has the delivery rules.
defaultContentType: application/json

servers:
  rabbitmq:
    host: "{host}"
    pathname: /{vhost}
    protocol: amqp
    protocolVersion: 0.9.1
    description: RabbitMQ 3.10 or later, with or without TLS.
    variables:
      host: {default: "localhost:5672"}
      vhost: {default: "%2F", description: Percent-encoded.}
    security:
      - type: userPassword

channels:
  episodeReady:
    address: episode.ready
    description: Where producers publish. An operator can name another exchange and key in their place.
    messages:
      episode: {$ref: "#/components/messages/episode"}
    bindings:
      amqp: &exchange
        is: routingKey
        exchange: {name: bgplan, type: topic, durable: true, autoDelete: false}
        bindingVersion: 0.3.0
  episodeCorrected:
    address: episode.corrected
    description: Where corrections are published, on the exchange that takes episodes.
    messages:
      corrections: {$ref: "#/components/messages/corrections"}
    bindings:
      amqp: *exchange
  episodes:
    address: bgplan.episodes
    description: The worker's own queue, bound to both keys. A message with `corrections` and no `scenes` is corrections.
    messages:
      episode: {$ref: "#/components/messages/episode"}
      corrections: {$ref: "#/components/messages/corrections"}
      replan: {$ref: "#/components/messages/replan"}
    bindings:
      amqp:
        is: queue
        queue: {name: bgplan.episodes, durable: true, exclusive: false, autoDelete: false}
        bindingVersion: 0.3.0
  plans:
    address: bgplan.plans
    description: The render stage's queue. It keeps a plan until that is acked, however often it is returned.
    messages:
      plan: {$ref: "#/components/messages/plan"}
    bindings:
      amqp:
        is: queue
        queue: {name: bgplan.plans, durable: true, exclusive: false, autoDelete: false}
        bindingVersion: 0.3.0
  dead:
    address: bgplan.dead
    description: The operator's queue, to be read with `bgplan dead-letters`. Others listen to plan.dead.
    messages:
      deadLetter: {$ref: "#/components/messages/deadLetter"}
      unwrappedDeadLetter: {$ref: "#/components/messages/unwrappedDeadLetter"}
    bindings:
      amqp:
        is: queue
        queue: {name: bgplan.dead, durable: true, exclusive: false, autoDelete: false}
        bindingVersion: 0.3.0
  planReady:
    address: plan.ready
    description: A copy of each plan, for any queue that is bound to this key.
    messages:
      plan: {$ref: "#/components/messages/plan"}
    bindings:
      amqp: *exchange
  planDead:
    address: plan.dead
    description: Each dead letter that the worker publishes, without original_base64, for any queue bound to this key.
    messages:
      deadLetter: {$ref: "#/components/messages/deadLetter"}
    bindings:
      amqp: *exchange

operations:
  acceptEpisode:
    action: receive
    channel: {$ref: "#/channels/episodeReady"}
    description: Publish persistent and mandatory, and wait for the confirm. After a return, nack or timeout, publish again.
    bindings:
      amqp: {deliveryMode: 2, mandatory: true, bindingVersion: 0.3.0}
  acceptCorrections:
    action: receive
    channel: {$ref: "#/channels/episodeCorrected"}
    description: |
      Publish as an episode. The outcome is a plan with the same revision and a higher amendment, or a dead letter whose
      `message` is `corrections`. A repeat is applied once, and publishes the episode's latest plan again. Other
      episodes of the series get new plans too, if the corrections alter their images.
    bindings:
      amqp: {deliveryMode: 2, mandatory: true, priority: 9, bindingVersion: 0.3.0}
  consumeEpisode:
    action: receive
    channel: {$ref: "#/channels/episodes"}
    description: An episode is acked only once the broker has confirmed its plan, its dead letter or the copy that waits.
    bindings:
      amqp: {ack: true, bindingVersion: 0.3.0}
  requestReplan:
    action: send
    channel: {$ref: "#/channels/episodes"}
    messages:
      - $ref: "#/channels/episodes/messages/replan"
    description: |
      When a message alters what other episodes of its series show, workers ask each other to plan those again, one at
      a time and in story order. The outcome is a plan with the same revision, a higher amendment and the notice
      `series_changed`; or nothing, if no image changes; or a dead letter whose `message` is `replan`.
    bindings:
      amqp: {deliveryMode: 2, mandatory: true, priority: 9, bindingVersion: 0.3.0}
  publishPlan:
    action: send
    channel: {$ref: "#/channels/plans"}
    description: |
      At least once and in no set order, through the default exchange, and only after the store has kept it. Drop a
      plan whose (revision, amendment) is lower than the one that you hold for its episode_id, or whose request_id you
      have finished. An episode of a series can get a new plan although nobody has sent it again.
    bindings:
      amqp: {deliveryMode: 2, mandatory: true, bindingVersion: 0.3.0}
  publishDeadLetter:
    action: send
    channel: {$ref: "#/channels/dead"}
    description: At least once, through the default exchange.
    bindings:
      amqp: {deliveryMode: 2, mandatory: true, bindingVersion: 0.3.0}
  announcePlan:
    action: send
    channel: {$ref: "#/channels/planReady"}
    description: After the plan is in its queue. It can repeat, and a listener whose queue is full misses it.
    bindings:
      amqp: {deliveryMode: 2, mandatory: false, bindingVersion: 0.3.0}
  announceDeadLetter:
    action: send
    channel: {$ref: "#/channels/planDead"}
    description: After the dead letter is in its queue. It can repeat, and a listener whose queue is full misses it.
    bindings:
      amqp: {deliveryMode: 2, mandatory: false, bindingVersion: 0.3.0}

# AsyncAPI has no field for most of AMQP's basic properties, so x-amqp-properties lists them.
# The schemas are JSON Schema 2020-12. Draft 7 is the latest that AsyncAPI names, and they mean the same under it.
components:
  messages:
    episode:
      name: EpisodeReady
      summary: An episode's locations, scenes and selected shots. At most 8 MiB.
      correlationId: {$ref: "#/components/correlationIds/property"}
      x-amqp-properties:
        delivery_mode: 2, persistent.
        priority: >-
          Send 4 or none for an ordinary episode. On RabbitMQ 4, above 4 goes ahead of the backlog. From 4.3, below 4
          goes behind it, and some clients send 0 unless told otherwise. Retries and replays keep it, but turn 0 into 4.
        correlation_id: Optional. Any other property is ignored; an expiration does not cancel the planning.
      headers: &work
        type: object
        properties:
          traceparent: {$ref: "#/components/schemas/traceparent"}
          x-bgplan-attempt:
            type: integer
            description: Set by the worker on an episode that it republishes. Producers leave it out.
          x-bgplan-returns:
            type: integer
            description: Set by the worker on an episode that it republishes. Producers leave it out.
          x-bgplan-wait:
            type: string
            description: Set by the worker on an episode that has had to wait. Producers leave it out.
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ./episode_ready.schema.json}
    corrections:
      name: Corrections
      summary: A person's corrections of an episode's latest plan. At most 1 MiB.
      correlationId: {$ref: "#/components/correlationIds/property"}
      x-amqp-properties:
        delivery_mode: 2, persistent.
        priority: Set 9, to go ahead of the backlog on RabbitMQ 4. The worker sets it on any copy that it makes.
        correlation_id: Optional.
      headers: *work
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ./corrections.schema.json}
    replan:
      name: Replan
      summary: A worker's request to plan an episode again. Producers don't send it.
      correlationId: {$ref: "#/components/correlationIds/property"}
      x-amqp-properties:
        delivery_mode: 2, persistent.
        priority: 9, to go ahead of the backlog on RabbitMQ 4.
        correlation_id: That of the message which changed the series, where the worker knows it.
      headers: *work
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ./replan.schema.json}
    plan:
      name: PlanReady
      summary: All that is needed to render one revision of an episode. At most 16 MiB.
      correlationId: {$ref: "#/components/correlationIds/property"}
      x-amqp-properties:
        content_type: application/json, in UTF-8.
        delivery_mode: 2, persistent.
        message_id: The plan's request_id.
        correlation_id: That of the message which caused the plan, if it had one.
      headers: {$ref: "#/components/schemas/trace"}
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ./plan_ready.schema.json}
    deadLetter:
      name: DeadLetter
      summary: An episode, corrections or a request to replan that got no plan, and why.
      correlationId: {$ref: "#/components/correlationIds/property"}
      x-amqp-properties:
        content_type: application/json, in UTF-8.
        delivery_mode: 2, persistent.
        correlation_id: The episode's, if it had one.
      headers:
        type: object
        properties:
          traceparent: {$ref: "#/components/schemas/traceparent"}
          x-bgplan-priority: {$ref: "#/components/schemas/priority"}
          x-bgplan-read-by: {$ref: "#/components/schemas/readBy"}
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ./dead_letter.schema.json}
    unwrappedDeadLetter:
      name: UnwrappedDeadLetter
      summary: The original message, when it is too large to wrap or the broker itself gave up on it.
      correlationId: {$ref: "#/components/correlationIds/property"}
      headers:
        type: object
        anyOf:
          - required: [x-bgplan-reason, x-bgplan-dead-letter]
          - required: [x-death]
        properties:
          traceparent: {$ref: "#/components/schemas/traceparent"}
          x-bgplan-priority: {$ref: "#/components/schemas/priority"}
          x-bgplan-read-by: {$ref: "#/components/schemas/readBy"}
          x-bgplan-reason: {$ref: "./dead_letter.schema.json#/properties/reason"}
          x-bgplan-dead-letter:
            type: string
            description: The dead letter as JSON, without original_base64 and with at most 5 errors.
          x-death:
            type: array
            description: RabbitMQ's own record, in the place of the other two if it was the broker that gave up.
      payload:
        description: The bytes that the producer sent, which need not be JSON.

  correlationIds:
    property:
      description: The AMQP property correlation_id. Up to 255 bytes of UTF-8, passed from an episode to its outcome.
      location: $message.header#/correlation_id

  schemas:
    priority:
      type: integer
      description: The episode's priority, if it had one, which a replay restores.
    readBy:
      type: string
      description: Marks the copy that a dead-letters command put back.
    trace:
      type: object
      properties:
        traceparent: {$ref: "#/components/schemas/traceparent"}
    traceparent:
      type: string
      description: W3C trace context. Optional, and passed unchanged from an episode to its outcome.
