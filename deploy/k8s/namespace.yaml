apiVersion: v1
kind: Namespace
metadata:
  name: outlive
  labels:
    pod-security.kubernetes.io/enforce: restricted
