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
      - name: pause
        iconClass: fa fa-fw fa-pause-circle
      - name: resume
        iconClass: fa fa-fw fa-play-circle
        disabled: true
  - inputPath: testdata/paused.yaml
    result:
      - name: restart
        iconClass: fa fa-fw fa-redo
      - name: scale
        iconClass: fa fa-fw fa-plus-circle
        params:
          - name: replicas
      - name: pause
        iconClass: fa fa-fw fa-pause-circle
        disabled: true
      - name: resume
        iconClass: fa fa-fw fa-play-circle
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
      replicas: many
    expectedErrorMessage: the parameter replicas must be a whole number, 0 or more
  - action: scale
    inputPath: testdata/running.yaml
    parameters:
      replicas: '-1'
    expectedErrorMessage: the parameter replicas must be a whole number, 0 or more
  - action: scale
    inputPath: testdata/running.yaml
    parameters:
      replicas: '1.5'
    expectedErrorMessage: the parameter replicas must be a whole number, 0 or more
  - action: scale
    inputPath: testdata/running.yaml
    expectedErrorMessage: the parameter replicas must be a whole number, 0 or more
  - action: pause
    inputPath: testdata/running.yaml
    expectedOutputPath: testdata/paused.yaml
  - action: resume
    inputPath: testdata/paused.yaml
    expectedOutputPath: testdata/running.yaml
