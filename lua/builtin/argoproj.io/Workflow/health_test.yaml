tests:
  - inputPath: testdata/no-status.yaml
    healthStatus:
      status: Progressing
  - inputPath: testdata/succeeded.yaml
    healthStatus:
      status: Healthy
  - inputPath: testdata/error.yaml
    healthStatus:
      status: Degraded
      message: no such template
