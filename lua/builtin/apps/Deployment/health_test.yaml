tests:
  - inputPath: testdata/available.yaml
    healthStatus:
      status: Healthy
  - inputPath: testdata/paused.yaml
    healthStatus:
      status: Suspended
      message: Deployment is paused
  - inputPath: testdata/unobserved.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for rollout to finish: observed deployment generation less than desired generation'
  - inputPath: testdata/past-deadline.yaml
    healthStatus:
      status: Degraded
      message: Deployment "web" exceeded its progress deadline
  - inputPath: testdata/no-status.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for rollout to finish: 0 out of 3 new replicas have been updated...'
  - inputPath: testdata/old-replicas.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for rollout to finish: 2 old replicas are pending termination...'
  - inputPath: testdata/starting.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for rollout to finish: 1 of 3 updated replicas are available...'
  - inputPath: testdata/v1beta2.yaml
    healthStatus:
      status: Unknown
      message: 'unsupported Deployment GVK: apps/v1beta2, Kind=Deployment'
