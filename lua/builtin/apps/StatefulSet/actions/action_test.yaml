now: '2030-01-02T03:04:05Z'
exact: true
discoveryTests:
  - inputPath: testdata/running.yaml
    result:
      - name: restart
        iconClass: fa fa-fw fa-redo
      - name: scale
        iconClass: fa fa-fw fa-plus-circle
        params:
          - name: replicas
actionTests:
  - action: restart
    inputPath: testdata/running.yaml
    expectedOutputPath: testdata/restarted.yaml
  - action: scale
    inputPath: testdata/running.yaml
    expectedOutputPath: testdata/scaled.yaml
    parameters:
      replicas: '0'
  - action: scale
    inputPath: testdata/running.yaml
    parameters:
      replicas: '-1'
    expectedErrorMessage: the parameter replicas must be a whole number, 0 or more
