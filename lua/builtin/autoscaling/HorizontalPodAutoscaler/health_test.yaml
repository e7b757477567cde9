tests:
  - inputPath: testdata/able.yaml
    healthStatus:
      status: Healthy
      message: ready
  - inputPath: testdata/no-metrics-v2beta2.yaml
    healthStatus:
      status: Degraded
      message: no metrics
  - inputPath: testdata/limited-v2beta1.yaml
    healthStatus:
      status: Healthy
      message: at the maximum
  - inputPath: testdata/no-target-v1.yaml
    healthStatus:
      status: Degraded
      message: no "web" in {C:\new} <é€>
  - inputPath: testdata/new-v1.yaml
    healthStatus:
      status: Progressing
      message: Waiting to Autoscale
