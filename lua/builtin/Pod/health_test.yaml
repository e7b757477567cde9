tests:
  - inputPath: testdata/stuck.yaml
    healthStatus:
      status: Degraded
      message: no image, no key, crashed
  - inputPath: testdata/stuck-hook.yaml
    healthStatus:
      status: Progressing
      message: not started
  - inputPath: testdata/ready.yaml
    healthStatus:
      status: Healthy
  - inputPath: testdata/restarted.yaml
    healthStatus:
      status: Degraded
  - inputPath: testdata/starting.yaml
    healthStatus:
      status: Progressing
  - inputPath: testdata/running-hook.yaml
    healthStatus:
      status: Progressing
  - inputPath: testdata/succeeded.yaml
    healthStatus:
      status: Healthy
  - inputPath: testdata/evicted.yaml
    healthStatus:
      status: Degraded
      message: the node is out of disk
  - inputPath: testdata/failed-init.yaml
    healthStatus:
      status: Degraded
      message: container "migrate" failed with exit code 3
  - inputPath: testdata/failed-with-message.yaml
    healthStatus:
      status: Degraded
      message: heap is full
  - inputPath: testdata/out-of-memory.yaml
    healthStatus:
      status: Degraded
      message: OOMKilled
  - inputPath: testdata/no-status.yaml
    healthStatus:
      status: Unknown
