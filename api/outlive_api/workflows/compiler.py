"""One walk over a graph both checks it and starts its tasks, so what passes the check is what runs."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import ValidationError

from outlive_api.tasks.references import references
from outlive_api.web.problems import invalid
from outlive_api.workflows.blocks import KINDS
from outlive_api.workflows.graph import Block, Graph, Link
from outlive_api.workflows.ports import Port
from outlive_api.workflows.site import BlockError, Finding, Kind, Project, Site
from outlive_workers.errors import InputError
from outlive_workers.wording import capitalised, counted


@dataclass
class Verdict:
    summary: str = ""
    findings: list[Finding] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == "error"]

    def add(self, message: str, *path: str | int, warning: bool = False) -> None:
        finding = Finding(level="warning" if warning else "error", message=message, path=list(path))
        if finding not in self.findings:
            self.findings.append(finding)


def referred(graph: Graph) -> set[tuple[str, str]]:
    """The kind and id of all that the blocks refer to. Settings that are not valid are never used."""
    found: set[tuple[str, str]] = set()
    for block in graph.blocks:
        with suppress(KeyError, ValidationError):
            found.update(references(KINDS[block.kind].settings.model_validate(block.settings)))
    return found


def compile_graph(graph: Graph, project: Project) -> dict[str, Verdict]:
    return _Walk(graph, project).run()


class _Walk:
    def __init__(self, graph: Graph, project: Project) -> None:
        self._project = project
        self._blocks = {block.id: block for block in graph.blocks}
        self._verdicts = {block.id: Verdict() for block in graph.blocks}
        self._into: dict[str, list[Link]] = defaultdict(list)
        for link in graph.links:
            self._into[link.target].append(link)
        self._feeding = {link.source for link in graph.links}
        # Of the blocks that compiled, by port.
        self._outputs: dict[str, dict[str, Any]] = {}

    def run(self) -> dict[str, Verdict]:
        for block_id in self._order():
            block, verdict = self._blocks[block_id], self._verdicts[block_id]
            if not (kind := KINDS.get(block.kind)):
                verdict.add(f'There is no kind of block called "{block.kind}".')
                continue
            site = self._settle(block, kind, verdict)
            self._check_links(block, kind, verdict)
            # What waits on a faulty block is not at fault itself.
            if (
                site
                and not verdict.errors
                and all(one.source in self._outputs for one in self._into[block_id])
            ):
                self._compile(site, kind, verdict)
        return self._verdicts

    def _order(self) -> list[str]:
        needs = {id: [link.source for link in self._into[id]] for id in self._blocks}
        while True:
            try:
                return list(TopologicalSorter(needs).static_order())
            except CycleError as cycle:
                for block_id in cycle.args[1]:
                    self._verdicts[block_id].add("Its input depends on its own output. Remove a link.")
                    needs[block_id] = []

    def _settle(self, block: Block, kind: Kind, verdict: Verdict) -> Site | None:
        try:
            site = Site(block, kind.settings.model_validate(block.settings), self._project)
        except ValidationError as error:
            _add_invalid(verdict, error, block, kind)
            return None
        sound = True
        for item_kind, item_id in references(site.settings):
            stored = self._project.find(item_kind, item_id)
            if not stored or stored.failed:
                where = [name for name, value in site.settings if item_id in _as_list(value)]
                fault = "was never made" if stored else "is no longer in this project"
                verdict.add(f"The {item_kind} {fault}. Choose another.", *where[:1])
                sound = False
        verdict.summary = kind.summary(site) if sound else ""
        return site

    def _check_links(self, block: Block, kind: Kind, verdict: Verdict) -> None:
        links = self._into[block.id]
        for link in links:
            source = self._blocks[link.source]
            given = _port(KINDS[source.kind].outputs, link.output) if source.kind in KINDS else None
            taken = _port(kind.inputs, link.input)
            if not (given and taken and given.type == taken.type):
                verdict.add(f'The output "{link.output}" of "{source.name}" cannot go to "{link.input}".')
        for port in kind.inputs:
            count, noun = sum(link.input == port.name for link in links), port.title.lower()
            if count < port.least:
                times = "" if port.least == 1 else f" from each of {port.least} blocks or more"
                verdict.add(f"Link a {noun} to it{times}.")
            elif count > port.most:
                verdict.add(f'Its input "{port.title}" takes {counted(port.most, "link")}, and has {count}.')
        if kind.outputs and not links and block.id not in self._feeding:
            verdict.add("It is linked to nothing.", warning=True)

    def _compile(self, site: Site, kind: Kind, verdict: Verdict) -> None:
        site.inputs = {port.name: [] for port in kind.inputs}
        for link in self._into[site.block.id]:
            if link.output not in self._outputs[link.source]:
                self._verdicts[link.source].add(
                    f"Link a data set to it: without one it has no {link.output}."
                )
                return
            site.inputs[link.input].append(self._outputs[link.source][link.output])
        try:
            self._outputs[site.block.id] = kind.compile(site)
        except BlockError as error:
            self._verdicts[error.block or site.block.id].add(str(error), error.setting)
        except InputError as error:
            verdict.add(str(error))
        except ValidationError as error:
            _add_invalid(verdict, error, site.block, kind)
        for text in site.warnings:
            verdict.add(text, warning=True)


def _port(ports: Sequence[Port], name: str) -> Port | None:
    return next((port for port in ports if port.name == name), None)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _add_invalid(verdict: Verdict, error: ValidationError, block: Block, kind: Kind) -> None:
    errors = [{**one, "loc": ("body", *one["loc"])} for one in error.errors()]
    for fault in invalid(errors, block.settings).document.errors:
        setting = kind.settings.model_fields.get(str(fault.path[0])) if fault.path else None
        message = f"{capitalised(fault.message).rstrip('.')}."
        if setting and setting.title and len(fault.path) == 1 and fault.path[0] not in block.settings:
            message = f"Choose a {setting.title.lower()}."
        verdict.add(message, *fault.path)
