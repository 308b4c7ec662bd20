"""Logs and Prometheus metrics. Neither ever holds patient data, or names that users gave."""

import json
import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime

from prometheus_client import Counter, Gauge, Histogram

request_id: ContextVar[str] = ContextVar("request_id", default="")

REQUEST_SECONDS = Histogram("outlive_request_seconds", "Time to answer a request", ["route", "status"])
TASKS = Gauge("outlive_tasks", "Tasks that wait or run", ["status"])
TASKS_ENDED = Counter(
    "outlive_task_attempts", "Attempts at tasks, by how they ended", ["analysis", "outcome"]
)
TASK_SECONDS = Histogram(
    "outlive_task_seconds",
    "Duration of an attempt",
    ["analysis"],
    buckets=(0.1, 0.3, 1, 3, 10, 30, 100, 1e3, 1e4),
)
CORES = Gauge("outlive_cores", "Cores of the living compute nodes")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "request_id": request_id.get() or None,
            # Only an exception's type: its text may quote data.
            "error": record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else None,
            **getattr(record, "fields", {}),
        }
        return json.dumps({name: value for name, value in line.items() if value is not None})


def configure_logging() -> None:
    """JSON lines for a collector; for a person at a terminal, only what needs attention."""
    handler = logging.StreamHandler()
    if not sys.stderr.isatty():
        handler.setFormatter(_JsonLines())
        logging.getLogger("outlive").setLevel(logging.INFO)
    logging.basicConfig(handlers=[handler], format="%(message)s", force=True)
