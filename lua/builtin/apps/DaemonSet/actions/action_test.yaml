now: '2030-01-02T03:04:05Z'
exact: true
discoveryTests:
  - inputPath: testdata/running.yaml
    result:
      - name: restart
        iconClass: fa fa-fw fa-redo
actionTests:
  - action: restart
    inputPath: testdata/running.yaml
    expectedOutputPath: testdata/restarted.yaml
