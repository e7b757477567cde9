apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata:
  name: web
  annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"type":"ScalingLimited","status":"False","lastTransitionTime":null},{"type":"AbleToScale","status":"False","reason":"FailedGetScale","message":"no
      \"web\" in {C:\\new} \u003c\u00e9\u20ac>"}]'}
