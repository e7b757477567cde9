apiVersion: autoscaling/v2beta2
kind: HorizontalPodAutoscaler
metadata: {name: web}
status:
  conditions:
    - {type: ScalingActive, status: 'False', reason: FailedGetResourceMetric, message: no metrics}
    - {type: AbleToScale, status: 'True', message: ready}
