"""Says how some files would be imported, and what has to be asked first."""

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.readers.proposal import ProposalRequest
from outlive_workers.readers.propose import propose
from outlive_workers.readers.uploads import Uploads
from outlive_workers.result import Result


def run(params: ProposalRequest, context: Context) -> Result:
    proposal = propose(Uploads(context.source), params)
    ready = "The files are ready to import." if proposal.cohort else "A question needs an answer first."
    return Result(headline=proposal.problem or ready, summary=proposal.model_dump(mode="json"))


PROPOSE_COHORT = Analysis(
    name="propose_cohort",
    title="Propose a cohort",
    description="Work out each file's role, the ids and the endpoints, and ask about what is ambiguous.",
    question=None,
    params=ProposalRequest,
    run=run,
    quick=True,
)
