self-hosted-runner:
  labels: [assay-reachability]
