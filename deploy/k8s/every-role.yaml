# What the pods of all Outlive's roles share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: outlive
          image: outlive
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: compiled, mountPath: /home/outlive}
            - {name: temporary, mountPath: /tmp}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - {name: compiled, emptyDir: {sizeLimit: 1Gi}}
        - {name: temporary, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
        - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 6Gi}}
