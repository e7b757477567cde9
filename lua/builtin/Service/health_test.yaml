tests:
  - inputPath: testdata/cluster-ip.yaml
    healthStatus:
      status: Healthy
  - inputPath: testdata/no-address.yaml
    healthStatus:
      status: Progressing
  - inputPath: testdata/address.yaml
    healthStatus:
      status: Healthy
