# docs/deployment.md has the steps. Set the image, the host name and the pods' addresses here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: outlive

images:
  - name: outlive
    newName: registry.example.org/outlive
    newTag: 0.1.0

configMapGenerator:
  - name: settings
    literals:
      - OUTLIVE_ALLOWED_HOSTS=outlive.example.org
      - OUTLIVE_HOST=0.0.0.0
      - OUTLIVE_METRICS_PORT=9100
      # The addresses of the ingress controller's pods.
      - OUTLIVE_TRUSTED_PROXIES=10.244.0.0/16
      # Times the processes of a node, this must fit the memory limits of the head and the workers.
      - OUTLIVE_TASK_MEMORY=3GiB

# From `outlive make-secrets deploy/k8s/secrets`. There are no defaults to forget.
secretGenerator:
  - name: master-key
    files: [secrets/master.key]
  - name: database
    envs: [secrets/database.env]
  - name: postgres
    files: [secrets/postgres-password]
  - name: cluster
    files: [secrets/cluster/ray-token, secrets/cluster/ray-ca.crt, secrets/cluster/ray-ca.key]

resources:
  - namespace.yaml
  - postgres.yaml
  - api.yaml
  - ingress.yaml
  - dispatcher.yaml
  - head.yaml
  - worker.yaml
  - network-policies.yaml

patches:
  - path: every-role.yaml
    target:
      kind: Deployment

replacements:
  - source:
      kind: ConfigMap
      name: settings
      fieldPath: data.OUTLIVE_ALLOWED_HOSTS
    targets:
      - select:
          kind: Ingress
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
