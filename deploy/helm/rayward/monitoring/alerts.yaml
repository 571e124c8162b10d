# The chart puts metrics.prometheusRule.runbookUrl in the place of RUNBOOK.
groups:
- name: rayward
  rules:
  - alert: RaywardNotRunning
    expr: >-
      absent(rayward_leader == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: "No replica of Rayward leads, so no Ray object is repaired."
      runbook_url: "RUNBOOK#raywardnotrunning"
  - alert: RaywardDebtNotPaid
    expr: >-
      sum by (ledger, state) (rayward_debts{state=~"held|failing|abandoned"}) > 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} debts in the {{ $labels.ledger }} ledger are {{ $labels.state }}."
      runbook_url: "RUNBOOK#raywarddebtnotpaid"
  - alert: RayObjectNotReady
    expr: >-
      rayward_object_ready{kind=~"RayCluster|RayService"} == 0
      unless on (kind, namespace, name) rayward_object_phase{phase=~"Suspend.*|Completed"}
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is not ready."
      runbook_url: "RUNBOOK#rayobjectnotready"
  - alert: RayHeadRestarting
    expr: >-
      max by (namespace, name) (delta(rayward_cluster_restarts[30m])) >= 3
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: "The head of {{ $labels.namespace }}/{{ $labels.name }} keeps restarting."
      runbook_url: "RUNBOOK#rayheadrestarting"
  - alert: RayServeApplicationFailed
    expr: >-
      rayward_service_application_status{status=~"DEPLOY_FAILED|UNHEALTHY"} == 1
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: "The application {{ $labels.application }} of {{ $labels.namespace }}/{{ $labels.name }} is {{ $labels.status }}."
      runbook_url: "RUNBOOK#rayserveapplicationfailed"
  - alert: RayJobFailed
    expr: >-
      rayward_object_phase{kind="RayJob", phase="Failed"}
      unless on (kind, namespace, name) rayward_object_phase{phase="Failed"} offset 1h
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: "RayJob {{ $labels.namespace }}/{{ $labels.name }} has failed in the last hour."
      runbook_url: "RUNBOOK#rayjobfailed"
  - alert: RayClusterExpiring
    expr: >-
      rayward_cluster_expiring == 1
    for: 1m
    labels: {severity: info}
    annotations:
      summary: "RayCluster {{ $labels.namespace }}/{{ $labels.name }} will soon be suspended or deleted."
      runbook_url: "RUNBOOK#rayclusterexpiring"
