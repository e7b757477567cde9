tests:
  - inputPath: testdata/bound.yaml
    healthStatus:
      status: Healthy
  - inputPath: testdata/pending.yaml
    healthStatus:
      status: Progressing
  - inputPath: testdata/lost.yaml
    healthStatus:
      status: Degraded
  - inputPath: testdata/no-status.yaml
    healthStatus:
      status: Unknown
