apiVersion: batch/v1
kind: Job
metadata: {name: report}
status:
  conditions:
    - {type: Complete, status: 'True', message: all done}
