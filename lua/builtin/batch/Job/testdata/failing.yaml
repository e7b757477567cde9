apiVersion: batch/v1
kind: Job
metadata: {name: report}
status:
  conditions:
    - {type: FailureTarget, status: 'True', message: too many retries}
