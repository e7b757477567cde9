tests:
  - inputPath: testdata/available.yaml
    healthStatus:
      status: Healthy
      message: 'Passed: it answers'
  - inputPath: testdata/unavailable-v1beta1.yaml
    healthStatus:
      status: Progressing
      message: 'MissingEndpoints: '
  - inputPath: testdata/no-status.yaml
    healthStatus:
      status: Progressing
      message: Waiting to be processed
