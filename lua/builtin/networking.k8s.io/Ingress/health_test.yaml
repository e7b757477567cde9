tests:
  - inputPath: testdata/no-address.yaml
    healthStatus:
      status: Progressing
  - inputPath: testdata/address.yaml
    healthStatus:
      status: Healthy
