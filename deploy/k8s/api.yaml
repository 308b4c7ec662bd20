apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {role: api}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 3
  selector:
    matchLabels: {role: api}
  template:
    metadata:
      labels: {role: api}
    spec:
      # Replicas take turns under a lock, and all but the first find nothing to do.
      initContainers:
        - name: migrate
          image: outlive
          args: [migrate]
          envFrom:
            - secretRef: {name: database}
          env:
            - {name: OUTLIVE_MASTER_KEY_FILE, value: /run/master-key/master.key}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: master-key, mountPath: /run/master-key, readOnly: true}
      containers:
        - name: outlive
          args: [api]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: database}
          env:
            - {name: OUTLIVE_MASTER_KEY_FILE, value: /run/master-key/master.key}
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 9100}
          # Not /health/ready: stored results should stay readable while no worker is up.
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: master-key, mountPath: /run/master-key, readOnly: true}
      volumes:
        - {name: master-key, secret: {secretName: master-key}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  minAvailable: 1
  selector:
    matchLabels: {role: api}
