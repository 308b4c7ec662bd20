apiVersion: apps/v1
kind: Deployment
metadata:
  name: dispatcher
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {role: dispatcher}
  template:
    metadata:
      labels: {role: dispatcher}
    spec:
      containers:
        - name: outlive
          args: [dispatcher]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: database}
          env:
            - {name: OUTLIVE_MASTER_KEY_FILE, value: /run/master-key/master.key}
            - {name: OUTLIVE_CLUSTER_SECRETS, value: /run/cluster}
          ports:
            - {name: metrics, containerPort: 9100}
          # No liveness probe: like the head and the workers, it exits when its part of Ray dies.
          readinessProbe:
            tcpSocket: {port: metrics}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 8Gi}
          volumeMounts:
            - {name: master-key, mountPath: /run/master-key, readOnly: true}
            - {name: cluster, mountPath: /run/cluster, readOnly: true}
      volumes:
        - {name: master-key, secret: {secretName: master-key}}
        - {name: cluster, secret: {secretName: cluster}}
