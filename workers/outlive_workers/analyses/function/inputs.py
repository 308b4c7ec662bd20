"""The fields that name library files and set Wang's measure, and the loading of those files."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, StringConstraints

from outlive_workers.analyses.context import Context
from outlive_workers.errors import InputError
from outlive_workers.ontology.library import (
    KIND_WORDS,
    Annotations,
    Edition,
    GeneSets,
    Kind,
    LibraryFile,
    Ontology,
)
from outlive_workers.ontology.wang import (
    NAMESPACES,
    PROFILES,
    Aspect,
    Combine,
    GeneMeasure,
    Profile,
    SetMeasure,
    annotated_terms,
)
from outlive_workers.options import ADVANCED, Options
from outlive_workers.readers.library import is_stored_form, read_library_file, stored_form
from outlive_workers.result import Note
from outlive_workers.wording import capitalised, counted, listed

# In one matrix of similarities, which then takes about 300 MB.
MOST_COMPARED = 6000

WANG_PAPER = (
    "Wang JZ, Du Z, Payattakool R, Yu PS, Chen CF (2007). A new method to measure the semantic similarity of "
    "GO terms. Bioinformatics 23:1274–1281."
)
ASPECT_WORDS: dict[str, str] = {aspect: name.replace("_", " ") for aspect, name in NAMESPACES.items()}
SET_WORDS = {"rmax": "running maximum", "avg": "average"}
_COMBINE_WORDS = {"bma": "best-match average", "avg": "average", "rcmax": "larger mean of best matches"}
_FILE_FIELDS: dict[Kind, tuple[str, str]] = {
    "gene_ontology": ("Gene Ontology", "The terms and their relations, as an OBO file."),
    "disease_ontology": ("Disease Ontology", "The diseases and their relations, as an OBO file."),
    "annotations": ("Annotations", "Which genes have which terms, as a GAF file."),
    "gene_sets": ("Gene sets", "Named lists of genes, as a GMT file."),
}

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


def _labels(words: dict[str, str]) -> dict[str, Any]:
    return {"x-labels": {value: capitalised(text) for value, text in words.items()}}


def file_field(kind: Kind, **when: list[str]) -> Any:
    """For `Annotated`. `when` shows the field only while its siblings have these values."""
    title, description = _FILE_FIELDS[kind]
    hints: dict[str, Any] = {"x-library": kind, **({"x-when": when} if when else {})}
    return Field(title=title, description=description, json_schema_extra=hints)


AspectField = Annotated[Aspect, Field(title="Aspect", json_schema_extra=_labels(ASPECT_WORDS))]
SetMeasureField = Annotated[
    SetMeasure,
    Field(
        title="Similarity of two sets",
        description="The running maximum matches each gene with its closest in the other set.",
        json_schema_extra=ADVANCED | _labels(SET_WORDS),
    ),
]
Synonyms = Annotated[
    bool,
    Field(
        title="Match synonyms",
        description="A name that is no symbol may match in another case, or as the synonym of just one gene.",
        json_schema_extra=ADVANCED,
    ),
]
EvidenceCodes = Annotated[
    list[Annotated[str, StringConstraints(pattern="^[A-Z]{2,4}$")]], Field(max_length=50)
]

_BY_PROFILE = ADVANCED | {"x-placeholder": "As the profile has it"}
_Weight = Annotated[float | None, Field(ge=0, le=1, json_schema_extra=_BY_PROFILE)]


class WangSettings(Options):
    profile: Literal["default", "gosemsim"] = Field(
        "default",
        title="Profile",
        description="The weights of the relations, and the annotations that count.",
        json_schema_extra=ADVANCED | {"x-labels": {"default": "Wang's", "gosemsim": "As GOSemSim 2.24"}},
    )
    combine: Combine = Field(
        "bma",
        title="Similarity of two genes",
        description="How the similarities of their terms become one number.",
        json_schema_extra=ADVANCED | _labels(_COMBINE_WORDS),
    )
    is_a_weight: _Weight = Field(None, title='Weight of "is a"')
    part_of_weight: _Weight = Field(None, title='Weight of "part of"')
    regulates_weight: _Weight = Field(
        None, title='Weight of "regulates"', description="At 0 it is not followed."
    )
    ignored_evidence: EvidenceCodes | None = Field(
        None, title="Evidence codes to ignore", description="Such as IEA.", json_schema_extra=_BY_PROFILE
    )
    synonyms: Synonyms = True

    def resolved(self) -> Profile:
        base = PROFILES[self.profile]
        given = (self.is_a_weight, self.part_of_weight, self.regulates_weight)
        is_a, part_of, regulates = (
            w if own is None else own for w, own in zip(base.weights, given, strict=True)
        )
        ignored = base.ignored_evidence if self.ignored_evidence is None else tuple(self.ignored_evidence)
        return replace(base, weights=(is_a, part_of, regulates), ignored_evidence=ignored)

    def term_methods(self) -> str:
        named = zip(("is_a", "part_of", "regulates"), self.resolved().weights, strict=True)
        weights = listed([f"{relation} {weight:g}" for relation, weight in named if weight]) or "none"
        return f"Terms were compared by Wang's measure (edge weights: {weights})."

    def gene_methods(self, aspect: Aspect) -> str:
        profile = self.resolved()
        ignored = f", without evidence {listed(profile.ignored_evidence, 50)}" * bool(
            profile.ignored_evidence
        )
        return (
            f"{self.term_methods()} Genes were compared by the {_COMBINE_WORDS[self.combine]} of their "
            f"direct {ASPECT_WORDS[aspect]} annotations{ignored}."
        )


class Shelf:
    """Opens library files, and remembers which, for the result."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._editions: dict[str, Edition] = {}
        self.notes: list[Note] = []

    def _open[File: LibraryFile](self, file_id: str | None, form: type[File], kind: Kind) -> File:
        if file_id is None:
            raise InputError(f"This needs {KIND_WORDS[kind]}. Choose that file too.")
        file = self._context.load(file_id, read_library_file)
        if not isinstance(file, form):
            raise InputError(
                f'"{file.edition.name}" holds {KIND_WORDS[file.edition.kind]}, and was given for '
                f"{KIND_WORDS[kind]}."
            )
        if file_id not in self._context.parsed and not is_stored_form(self._context.source(file_id)):
            self._context.parsed[file_id] = stored_form(file)
        self._editions[file_id] = file.edition
        return file

    def ontology(self, file_id: str | None, kind: Kind = "gene_ontology") -> Ontology:
        return self._open(file_id, Ontology, kind)

    def gene_sets(self, file_id: str | None) -> GeneSets:
        return self._open(file_id, GeneSets, "gene_sets")

    def annotated(self, ontology_id: str | None, annotations_id: str | None) -> tuple[Ontology, Annotations]:
        ontology = self.ontology(ontology_id)
        annotations = self._open(annotations_id, Annotations, "annotations")
        stray = annotated_terms(ontology, annotations) < 0
        files = f'"{annotations.edition.name}"', f'"{ontology.edition.name}"'
        if stray.all():
            raise InputError(
                f"No term of {files[0]} (such as {listed(annotations.terms[:3])}) is in {files[1]}, which "
                f"has terms such as {listed(ontology.ids[:3])}. Choose the Gene Ontology."
            )
        if stray.any():
            examples = listed([annotations.terms[k] for k in np.unique(annotations.term[stray])], 3)
            text = (
                f"{counted(int(stray.sum()), 'annotation')} of {len(stray):,} in {files[0]} did not count, "
                f"for terms that {files[1]} has as obsolete or not at all ({examples}). Use files of about "
                "the same date."
            )
            self.notes.append(Note(level="warning" if stray.mean() > 0.02 else "info", text=text))
        return ontology, annotations

    def measure(
        self, ontology_id: str | None, annotations_id: str | None, aspect: Aspect, settings: WangSettings
    ) -> tuple[GeneMeasure, Annotations]:
        ontology, annotations = self.annotated(ontology_id, annotations_id)
        measure = GeneMeasure.of(ontology, annotations, aspect, settings.resolved(), settings.combine)
        if not measure.usable.any():
            raise InputError(
                f'No gene of "{annotations.edition.name}" has a usable {ASPECT_WORDS[aspect]} term.'
            )
        return measure, annotations

    def methods(self) -> str:
        return f"The files used were {'; '.join(edition.cited() for edition in self._editions.values())}."

    def provenance(self) -> dict[str, Any]:
        return {"library": [edition.model_dump() for edition in self._editions.values()]}
