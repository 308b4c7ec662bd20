apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: {role: worker}
  template:
    metadata:
      labels: {role: worker}
    spec:
      containers:
        - name: outlive
          args: [worker]
          env:
            - {name: OUTLIVE_CLUSTER_SECRETS, value: /run/cluster}
            - name: OUTLIVE_CPUS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          # Until its Ray node is up it is compiling, which the autoscaler must not take for load.
          readinessProbe:
            exec:
              command: [sh, -c, "ls /dev/shm/outlive-*/session_latest/sockets/raylet"]
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "5", memory: 20Gi}
          volumeMounts:
            - {name: cluster, mountPath: /run/cluster, readOnly: true}
      volumes:
        - {name: cluster, secret: {secretName: cluster}}
---
# A study fills every core it is given, so busy cores mean that work is waiting.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 900
