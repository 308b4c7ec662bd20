"""Ray imports this in each worker before giving it work."""

from outlive_workers.startup import large_imports

with large_imports():
    import outlive_workers.cluster.coordinator  # noqa: F401
