telemetry:
  enabled: false
nux:
  enabled: false

# Each run loads the embedding model, so few run at once. A model's own `concurrency` in the
# spec holds across all of them.
concurrency:
  runs:
    max_concurrent_runs: 2

# Assets log through Dagster's event log; capturing standard output would only slow them.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
