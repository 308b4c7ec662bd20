"""Every analysis, by name."""

from typing import Any

from outlive_workers.analyses.base import Analysis
from outlive_workers.discovery import members

ANALYSES: dict[str, Analysis[Any]] = {
    member.name: member for member in members("outlive_workers.analyses") if isinstance(member, Analysis)
}
