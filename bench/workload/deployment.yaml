# A web service with a sidecar, with the defaults that the API server fills in.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/name: web, app.kubernetes.io/version: 1.42.0, app.kubernetes.io/part-of: shop}
spec:
  replicas: 3
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}
  selector: {matchLabels: {app.kubernetes.io/name: web}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: web, app.kubernetes.io/version: 1.42.0}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      serviceAccountName: web
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      terminationGracePeriodSeconds: 30
      securityContext: {runAsNonRoot: true, fsGroup: 2000}
      containers:
        - name: web
          image: registry.example.com/shop/web:1.42.0
          imagePullPolicy: IfNotPresent
          args: [--port=8080, --config=/etc/web/config.yaml]
          ports: [{name: http, containerPort: 8080, protocol: TCP}]
          env:
            - {name: LOG_LEVEL, value: info}
            - {name: DATABASE_HOST, value: postgres.shop.svc}
            - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: database, key: password}}}
          resources: {requests: {cpu: 250m, memory: 256Mi}, limits: {memory: 512Mi}}
          readinessProbe:
            httpGet: {path: /ready, port: http, scheme: HTTP}
            periodSeconds: 10
            timeoutSeconds: 1
            successThreshold: 1
            failureThreshold: 3
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
          volumeMounts: [{name: config, mountPath: /etc/web}]
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        - name: proxy
          image: registry.example.com/platform/proxy:2.7.1
          imagePullPolicy: IfNotPresent
          resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 128Mi}}
          securityContext: {allowPrivilegeEscalation: false}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
      volumes: [{name: config, configMap: {name: web, defaultMode: 420}}]
