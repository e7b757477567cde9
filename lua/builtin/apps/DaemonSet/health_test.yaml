tests:
  - inputPath: testdata/unobserved.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for rollout to finish: observed daemon set generation less than desired generation'
  - inputPath: testdata/on-delete.yaml
    healthStatus:
      status: Healthy
      message: daemon set 1 out of 3 new pods have been updated
  - inputPath: testdata/updating.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for daemon set "web" rollout to finish: 1 out of 3 new pods have been updated...'
  - inputPath: testdata/starting.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for daemon set "web" rollout to finish: 2 of 3 updated pods are available...'
  - inputPath: testdata/available.yaml
    healthStatus:
      status: Healthy
