apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: outlive
  # For NGINX. Any controller must pass bodies straight through: a buffer would put uploads on its disk unencrypted.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3700"
    nginx.ingress.kubernetes.io/enable-access-log: "false"
spec:
  tls:
    - secretName: outlive-tls
      hosts: [set-in-kustomization]
  rules:
    - host: set-in-kustomization
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: api
                port: {name: http}
