# Nothing gets in or out, the internet included, but DNS and what the other policies allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: api
spec:
  podSelector:
    matchLabels: {role: api}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {outlive/ingress: "true"}
      ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: database-clients
spec:
  podSelector:
    matchExpressions:
      - {key: role, operator: In, values: [api, dispatcher]}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {outlive/monitoring: "true"}
      ports: [{port: 9100}]
  egress:
    - to:
        - podSelector:
            matchLabels: {role: postgres}
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {role: postgres}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: role, operator: In, values: [api, dispatcher]}
      ports: [{port: 5432}]
---
# Ray's processes choose their ports.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ray
spec:
  podSelector:
    matchExpressions:
      - {key: role, operator: In, values: [head, worker, dispatcher]}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: role, operator: In, values: [head, worker, dispatcher]}
  egress:
    - to:
        - podSelector:
            matchExpressions:
              - {key: role, operator: In, values: [head, worker, dispatcher]}
