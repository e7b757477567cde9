- k8sOperation: create
  unstructuredObj:
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: report-3001020304
      namespace: team-a
      labels:
        app: report
      annotations:
        cronjob.kubernetes.io/instantiate: manual
      ownerReferences:
        - apiVersion: batch/v1
          kind: CronJob
          name: report
          uid: 0b1c2d3e-0000-4000-8000-000000000001
          controller: true
          blockOwnerDeletion: true
    spec:
      template:
        spec:
          containers:
            - name: main
              image: registry.example.com/web:1
          restartPolicy: Never
          volumes:
            - name: scratch
              emptyDir: {}
