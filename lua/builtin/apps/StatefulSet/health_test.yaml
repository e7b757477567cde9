tests:
  - inputPath: testdata/no-status.yaml
    healthStatus:
      status: Progressing
      message: Waiting for statefulset spec update to be observed...
  - inputPath: testdata/starting.yaml
    healthStatus:
      status: Progressing
      message: Waiting for 2 pods to be ready...
  - inputPath: testdata/partition-updating.yaml
    healthStatus:
      status: Progressing
      message: 'Waiting for partitioned roll out to finish: 1 out of 2 new pods have been updated...'
  - inputPath: testdata/partition-updated.yaml
    healthStatus:
      status: Healthy
      message: 'partitioned roll out complete: 2 new pods have been updated...'
  - inputPath: testdata/on-delete.yaml
    healthStatus:
      status: Healthy
      message: statefulset has 3 ready pods
  - inputPath: testdata/updating.yaml
    healthStatus:
      status: Progressing
      message: waiting for statefulset rolling update to complete 1 pods at revision web-b...
  - inputPath: testdata/updated.yaml
    healthStatus:
      status: Healthy
      message: statefulset rolling update complete 3 pods at revision web-b...
