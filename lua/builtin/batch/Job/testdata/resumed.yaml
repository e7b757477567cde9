apiVersion: batch/v1
kind: Job
metadata: {name: report}
status:
  conditions:
    - {type: Suspended, status: 'False', message: resumed}
