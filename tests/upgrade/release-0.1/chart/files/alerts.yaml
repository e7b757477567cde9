# A Prometheus rule file. docs/monitoring.md says what to do about each alert.
groups:
  - name: projectgate
    rules:
      - alert: ProjectgateDown
        expr: absent(projectgate_policies)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No projectgate replica is serving, so Argo CD's syncs are refused.
      - alert: ProjectgateUnreachable
        expr: >-
          sum(rate(apiserver_admission_webhook_rejection_count{name="gate.projectgate.dev",
          error_type="calling_webhook_error"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The API server's calls to projectgate fail.
      - alert: ProjectgatePolicyBroken
        expr: max by (kind) (projectgate_policies{state="broken"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} cannot be used, so their projects cannot sync."
      - alert: ProjectgateRuleErrors
        expr: sum by (project, policy, rule) (rate(projectgate_rule_results_total{outcome="error"}[15m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Rule {{ $labels.rule }} of {{ $labels.policy }} gives errors in project {{ $labels.project }}.
      - alert: ProjectgateUnattributedWrites
        expr: sum(rate(projectgate_attributions_total{result="unattributed"}[15m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Argo CD keeps making writes that no Application accounts for.
      - alert: ProjectgateSnapshotStale
        expr: time() - projectgate_watch_last_sync_timestamp_seconds > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not heard from the API server for 15 minutes, and judges by old policies."
      - alert: ProjectgateCertificateExpiring
        expr: min(projectgate_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The serving certificate expires in {{ $value | humanizeDuration }}.
      - alert: ProjectgateSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(projectgate_admission_duration_seconds_bucket[5m]))) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One review in a hundred takes more than half a second.
      - alert: ProjectgateWorkersRestarting
        expr: sum(increase(projectgate_worker_restarts_total[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: Rules keep exceeding their time or memory budget.
      - alert: ProjectgateAuditStale
        expr: time() - max(projectgate_audit_last_success_timestamp_seconds) > 2 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No audit has finished for two days.
