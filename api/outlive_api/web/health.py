"""Probes for load balancers and orchestrators."""

from fastapi import APIRouter
from sqlalchemy import select

from outlive_api.database.tables import DispatcherBeat, now
from outlive_api.service import Service, Serving
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Answer
from outlive_workers import VERSION

router = APIRouter(prefix="/health", tags=["health"])


class Health(Answer):
    version: str = VERSION


def living_nodes(service: Service) -> list[tuple[str, int]]:
    """The address and cores of each node, as the latest living dispatcher saw them."""
    latest = select(DispatcherBeat.nodes).order_by(DispatcherBeat.alive_until.desc())
    with service.database.read() as session:
        found = session.scalar(latest.where(DispatcherBeat.alive_until > now()).limit(1))
    return [(address, cores) for address, cores in found or []]


@router.get("/live")
async def check_alive() -> Health:
    """The process answers."""
    return Health()


@router.get("/ready")
def check_ready(serving: Serving) -> Health:
    """A task can run."""
    if not any(cores for _, cores in living_nodes(serving)):
        raise Problem(503, "No worker is ready yet.", headers={"Retry-After": "1"})
    return Health()
