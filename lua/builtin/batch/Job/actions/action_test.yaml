now: '2030-01-02T03:04:05Z'
exact: true
discoveryTests:
  - inputPath: testdata/running.yaml
    result:
      - name: suspend
        iconClass: fa fa-fw fa-pause
  - inputPath: testdata/active.yaml
    result:
      - name: suspend
        iconClass: fa fa-fw fa-pause
      - name: terminate
        iconClass: fa fa-fw fa-stop
  - inputPath: testdata/suspended.yaml
    result:
      - name: resume
        iconClass: fa fa-fw fa-play
  - inputPath: testdata/complete.yaml
    result: []
  - inputPath: testdata/terminated.yaml
    result: []
actionTests:
  - action: suspend
    inputPath: testdata/running.yaml
    expectedOutputPath: testdata/suspended.yaml
  - action: resume
    inputPath: testdata/suspended.yaml
    expectedOutputPath: testdata/running.yaml
  - action: terminate
    inputPath: testdata/active.yaml
    expectedOutputPath: testdata/terminated.yaml
  - action: terminate
    inputPath: testdata/complete.yaml
    expectedOutputPath: testdata/complete.yaml
