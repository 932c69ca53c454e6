apiVersion: v2
name: bgplan
description: Workers that plan the backgrounds of storyboard episodes from RabbitMQ.
type: application
version: 0.2.0
appVersion: "0.2.0"
# The first release in which a disruption budget's unhealthyPodEvictionPolicy is on by default.
kubeVersion: ">=1.27.0-0"
