"""Everything that computes. It holds no HTTP, SQL or stored keys."""

from importlib.metadata import version

VERSION = version("outlive")
