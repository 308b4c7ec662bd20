"""A fitted model with all that new patients need, and its file: versioned JSON with a checksum."""

import hashlib
from base64 import b64decode, b64encode
from functools import cached_property
from typing import Annotated, Any, BinaryIO, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    PlainSerializer,
    PlainValidator,
    SerializeAsAny,
    TypeAdapter,
    field_validator,
    model_validator,
)
from pydantic_core import from_json, to_json

from outlive_workers import VERSION
from outlive_workers.arrays import FloatsField, IntsField, Plain
from outlive_workers.cohort.coding import Variable
from outlive_workers.cohort.cohort import Organism, TimeUnit
from outlive_workers.cohort.steps.apply import Step
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Model
from outlive_workers.storage import Source, check_version

FORMAT = "outlive-model"
FORMAT_VERSION = 1
MOST_GENES_ON_CARD = 500

_STEPS = TypeAdapter(list[Step])


def _packed(dtype: str) -> tuple[PlainValidator, PlainSerializer]:
    """A long flat array that nobody reads by eye, as base64."""

    def unpack(value: Any) -> NDArray[Any]:
        if isinstance(value, np.ndarray):
            return value.astype(dtype).ravel()
        return np.frombuffer(b64decode(str(value), validate=True), dtype)

    return PlainValidator(unpack), PlainSerializer(lambda array: b64encode(array.tobytes()).decode())


PackedHalves = Annotated[NDArray[np.float16], *_packed("<f2")]
PackedHashes = Annotated[NDArray[np.uint64], *_packed("<u8")]


class Target(Plain):
    """What the model predicts."""

    kind: Literal["survival", "classes", "number"]
    name: str
    unit: TimeUnit | None = None
    # Its times count from this time after the endpoint's origin.
    landmark: float | None = None
    # The end of the training follow-up; the data say nothing of later times.
    last_time: float | None = None
    # The time at which it was validated.
    horizon: float | None = None
    classes: tuple[str, str] | None = None  # control, then target
    # Where the classes are an event by this time, or none.
    survival_past: float | None = None
    competing_events: bool = False


class Training(Plain):
    cohorts: list[str]
    n: int
    events: int | None
    organism: Organism
    sampled_by_outcome: bool
    seed: int


class Estimate(Plain):
    metric: str
    label: str
    value: float
    lower: float | None
    upper: float | None


class GeneProfile(Plain):
    """How the model's genes behaved in training, beyond their means and standard deviations."""

    lowest: FloatsField
    highest: FloatsField
    # Rows x genes, flattened. Its cross-product, times `scale` squared, approximates the covariance of the
    # genes' contributions to the score.
    loadings: PackedHalves
    scale: float


class Predictor(Variable):
    type: Literal["number", "category", "gene"]
    mean: float | None = None


class ModelCard(Plain):
    learner: str
    title: str
    settings: dict[str, Any]
    tuned: dict[str, float]
    methods: str
    data: Training | None
    outcome: Target
    time_unit: TimeUnit | None
    # In held-out patients, and empty if the model was not validated.
    performance: list[Estimate]
    validation: str
    n_genes: int
    # The clinical variables, then the genes: only the leading ones unless `all_predictors_listed`.
    predictors: list[Predictor]
    all_predictors_listed: bool
    risk_groups: list[int]
    predicts_survival: bool
    transforms: int
    holds_patient_values: bool


class SavedModel(Plain):
    name: str
    learner: str
    title: str
    settings: dict[str, Any] = {}
    tuned: dict[str, float] = {}
    methods: str = ""
    model: SerializeAsAny[Model]
    target: Target
    # None for a published signature.
    training: Training | None = None
    # Whether the genes' means and standard deviations are those of real patients.
    centred: bool = True
    # The signature, as positions among the model's genes, the most important first.
    selected: IntsField
    # For a gene whose name the training matrix repeats: which of the rows it is, from 0, and of how many.
    repeated: dict[int, tuple[int, int]] = {}
    genes: GeneProfile | None = None
    # The mean and standard deviation of each term that was a gene of the matrix.
    gene_terms: dict[str, tuple[float, float]] = {}
    # The clinical columns that the terms and `history` read; any other name is a gene.
    columns: list[str] = []
    # The steps that made the training cohort from its files.
    history: list[dict[str, Any]] = []
    # Between risk groups, by the number of groups. A score equal to a cut goes up.
    cuts: dict[int, list[float]] = {}
    performance: list[Estimate] = []
    validation: str = ""
    # Hashes by which the training patients are recognised. They never leave the project.
    fingerprints: PackedHashes | None = None
    made_by: str = VERSION

    @field_validator("model", mode="before")
    @classmethod
    def _of_its_kind(cls, value: Any) -> Any:
        # The registry imports this module.
        from outlive_workers.learners.registry import MODELS

        return MODELS[value["kind"]].model_validate(value) if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        predictors, n_genes = self.model.predictors, len(self.model.predictors.genes)
        per_gene = [predictors.gene_means, predictors.gene_sds]
        if self.genes:
            per_gene += [self.genes.lowest, self.genes.highest]
            self.genes.loadings.reshape(-1, n_genes)
        positions = [*self.selected.tolist(), *self.repeated]
        if (
            any(values.shape != (n_genes,) for values in per_gene)
            or any(not 0 <= position < n_genes for position in positions)
            or any(not 0 <= row < rows for row, rows in self.repeated.values())
            or predictors.clinical_means.shape != (len(predictors.coding.labels()),)
            or any(len(cuts) != k - 1 or sorted(cuts) != cuts for k, cuts in self.cuts.items())
            or (self.target.kind == "classes") != (self.target.classes is not None)
        ):
            raise ValueError("its parts do not match")
        return self

    @property
    def kind(self) -> Literal["model"]:
        return "model"

    @cached_property
    def variables(self) -> list[Variable]:
        """The clinical variables that it reads, each once."""
        terms = self.model.predictors.coding.terms
        return list({variable.name: variable for term in terms for variable in term.variables}.values())

    @property
    def reads_genes(self) -> bool:
        return bool(self.model.predictors.genes or self.gene_terms)

    @cached_property
    def gene_labels(self) -> list[str]:
        """A distinct name per gene: the second row named GAPDH is "GAPDH (2)"."""
        labels = list(self.model.predictors.genes)
        for position, (row, _) in self.repeated.items():
            labels[position] += f" ({row + 1})" if row else ""
        return labels

    @cached_property
    def predicts_survival(self) -> bool:
        return self.model.survival(self.average_patient(), np.zeros(1)) is not None

    def average_patient(self) -> NDArray[np.float64]:
        predictors = self.model.predictors
        return np.zeros((1, len(predictors.genes) + len(predictors.clinical_means)))

    def card(self) -> dict[str, Any]:
        means, labels = self.model.predictors.gene_means, self.gene_labels
        complete = len(labels) <= MOST_GENES_ON_CARD
        listed = dict.fromkeys([*self.selected[:MOST_GENES_ON_CARD].tolist(), *range(len(labels) * complete)])
        predictors = [
            Predictor(**variable.model_dump(), type="number" if variable.levels is None else "category")
            for variable in self.variables
        ]
        clinical = {variable.name for variable in self.variables}
        for j in listed:
            limits = (self.genes.lowest[j], self.genes.highest[j]) if self.genes else None
            if labels[j] not in clinical:
                mean = means[j] if self.centred else None
                predictors.append(Predictor(name=labels[j], type="gene", limits=limits, mean=mean))
        return ModelCard(
            learner=self.learner,
            title=self.title,
            settings=self.settings,
            tuned=self.tuned,
            methods=self.methods,
            data=self.training,
            outcome=self.target,
            time_unit=self.target.unit,
            performance=self.performance,
            validation=self.validation,
            n_genes=len(labels),
            predictors=predictors,
            all_predictors_listed=complete,
            risk_groups=sorted(self.cuts),
            predicts_survival=self.predicts_survival,
            transforms=len(self.history),
            holds_patient_values=self.model.holds_patient_values,
        ).model_dump(mode="json")

    def write(self, stream: BinaryIO, /) -> None:
        stream.write(self._file())

    def export(self) -> bytes:
        """The file to hand out: the same model without the fingerprints of its patients."""
        return self.model_copy(update={"fingerprints": None})._file()

    def _file(self) -> bytes:
        body = self.model_dump_json().encode()
        head = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "holds_patient_values": self.model.holds_patient_values,
            "checksum": _checksum(from_json(body)),
        }
        return to_json(head)[:-1] + b',"content":' + body + b"}"


def _checksum(content: Any) -> str:
    """Of the compact JSON, so that indenting a file does not damage it."""
    return "sha256:" + hashlib.sha256(to_json(content)).hexdigest()


def read_model(content: bytes) -> SavedModel:
    try:
        document = from_json(content)
    except ValueError:
        raise InputError("This is not an Outlive model file, or it was cut short: it is not JSON.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This is not an Outlive model file. Upload a model that Outlive gave for download.")
    check_version("model file", document.get("version"), FORMAT_VERSION)
    if document.get("checksum") != _checksum(document.get("content")):
        raise InputError("The model file is damaged or was edited: its checksum is wrong. Download it again.")
    try:
        saved = SavedModel.model_validate(document.get("content"))
        saved.card()
        _STEPS.validate_python(saved.history)
        x = saved.average_patient()
        curve = saved.model.survival(x, np.array([0, 1e300]))
        usable = bool(np.isfinite(saved.model.scores(x)).all()) and (
            curve is None or 0 <= curve.min() <= curve.max() <= 1
        )
    except ValueError, LookupError, TypeError:
        usable = False
    if not usable:
        raise InputError("The model file is damaged, or holds a kind of model that this Outlive lacks.")
    return saved


def parse_model(source: Source) -> SavedModel:
    """For `context.load`. The model goes by the name that it has in its project."""
    return read_model(source.open().read()).model_copy(update={"name": source.name})
