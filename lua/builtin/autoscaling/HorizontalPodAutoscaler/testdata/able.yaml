apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
status:
  conditions:
    - {type: AbleToScale, status: 'True', message: ready}
    - {type: ScalingActive, status: 'False', reason: FailedGetResourceMetric, message: no metrics}
