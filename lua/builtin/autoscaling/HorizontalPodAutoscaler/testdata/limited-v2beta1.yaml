apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata: {name: web}
status:
  conditions:
    - {type: AbleToScale, status: 'False', reason: BackoffBoth}
    - {type: ScalingLimited, status: 'True', message: at the maximum}
