# Headless, because the head's certificate names its pod's own address.
apiVersion: v1
kind: Service
metadata:
  name: head
spec:
  clusterIP: None
  selector: {role: head}
  ports:
    - {name: ray, port: 6379}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: head
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {role: head}
  template:
    metadata:
      labels: {role: head}
    spec:
      containers:
        - name: outlive
          args: [head]
          env:
            - {name: OUTLIVE_CLUSTER_SECRETS, value: /run/cluster}
            - name: OUTLIVE_NODE_ADDRESS
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          readinessProbe:
            tcpSocket: {port: 6379}
            periodSeconds: 3
          resources:
            requests: {cpu: "2", memory: 6Gi}
            limits: {memory: 40Gi}
          volumeMounts:
            - {name: cluster, mountPath: /run/cluster, readOnly: true}
      volumes:
        - {name: cluster, secret: {secretName: cluster}}
