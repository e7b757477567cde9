tests:
  - inputPath: testdata/unobserved.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for rollout to finish: observed replica set generation less than desired generation'
  - inputPath: testdata/over-quota.yaml
    healthStatus:
      status: Degraded
      message: the quota is used up
  - inputPath: testdata/starting.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for rollout to finish: 1 out of 3 new replicas are available...'
  - inputPath: testdata/available.yaml
    healthStatus:
      status: Healthy
