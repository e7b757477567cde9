now: '2030-01-02T03:04:05Z'
exact: true
discoveryTests:
  - inputPath: testdata/running.yaml
    result:
      - name: create-job
        iconClass: fa fa-fw fa-plus
        displayName: Create Job
      - name: suspend
        iconClass: fa fa-fw fa-pause
  - inputPath: testdata/suspended.yaml
    result:
      - name: create-job
        iconClass: fa fa-fw fa-plus
        displayName: Create Job
      - name: resume
        iconClass: fa fa-fw fa-play
actionTests:
  - action: create-job
    inputPath: testdata/running.yaml
    expectedOutputPath: testdata/job.yaml
  - action: suspend
    inputPath: testdata/running.yaml
    expectedOutputPath: testdata/suspended.yaml
  - action: resume
    inputPath: testdata/suspended.yaml
    expectedOutputPath: testdata/running.yaml
