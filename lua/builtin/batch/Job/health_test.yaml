tests:
  - inputPath: testdata/failing.yaml
    healthStatus:
      status: Progressing
  - inputPath: testdata/failed.yaml
    healthStatus:
      status: Degraded
      message: too many retries
  - inputPath: testdata/complete.yaml
    healthStatus:
      status: Healthy
      message: all done
  - inputPath: testdata/suspended.yaml
    healthStatus:
      status: Suspended
  - inputPath: testdata/resumed.yaml
    healthStatus:
      status: Healthy
      message: resumed
