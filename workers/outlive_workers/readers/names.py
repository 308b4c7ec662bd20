"""What a column's name says about it."""

import re
import unicodedata

from outlive_workers.readers.cells import plain_name


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ID_WORDS = word_set(
    "id ids pid patid patient patients patientid patnr pt subject subjid usubjid participant case record "
    "barcode sample samples sampleid specimen array accession mrn mouse animal patienten paciente cases"
)
_ID_FILLERS = word_set("bcr geo submitter study no nr number code name identifier unique")
_SAMPLE_WORDS = {"sample", "samples", "sampleid", "specimen", "array", "aliquot", "accession"}
_GENE_WORDS = {"gene", "genes", "gen", "symbol", "probe", "probes", "probeset", "hugo", "ensembl", "feature"}
_GENE_NAMES = {"idref", "geneid", "genename", "genesymbol", "probeid", "probesetid"}
# Numeric columns that describe a gene, in the output of common tools.
_ANNOTATION = re.compile(
    r".*entrez.*|gene.?id|(gene|transcript)?.?(length|start|end)|chr(om(osome)?)?|strand|gweight|gorder"
    r"|description|name|unnamed.*|"
)
_SYMBOL = (
    "genesymbol",
    "symbol",
    "hugosymbol",
    "hgncsymbol",
    "ilmngene",
    "gene",
    "genename",
    "geneassignment",
)
# Written in capitals they would pass for genes.
_CLINICAL_WORDS = word_set(
    "age sex gender stage grade bmi ecog kps height weight size nodes node arm trt year years days months "
    "weeks time status event os pfs dfs rfs dss efs score count dose batch site centre center date id group "
    "tmb purity ploidy t n m sbp dbp hgb wbc plt ldh alt ast"
)


def words(name: str) -> list[str]:
    """In lower case and without accents: "OS.time" and "osTime" give ["os", "time"]."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])", " ", name)
    bare = "".join(c for c in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+|\d+", bare.casefold())


def names_patients(name: str) -> bool:
    """Whether it is made only of words such as "patient" and "id"."""
    parts = set(words(name))
    return bool(parts & _ID_WORDS) and parts <= _ID_FILLERS | _ID_WORDS


def names_samples(name: str) -> bool:
    return names_patients(name) and bool(_SAMPLE_WORDS.intersection(words(name)))


def names_genes(name: str) -> bool:
    return bool(_GENE_WORDS.intersection(words(name))) or plain_name(name) in _GENE_NAMES


def names_annotation(name: str) -> bool:
    return _ANNOTATION.fullmatch(name.casefold()) is not None


def symbol_column(header: list[str]) -> int | None:
    """The column of a platform table that holds the genes' symbols."""
    plain = [plain_name(name) for name in header]
    return next((plain.index(name, 1) for name in _SYMBOL if name in plain[1:]), None)


def is_clinical(name: str) -> bool:
    parts = words(name)
    if parts and parts[-1].isdecimal() and "___" not in name:
        # Numbered things are genes or samples, such as OS9, T001 and "Patient 7", but not "visit 2" or q1.
        return parts[0] in ("visit", "q", "item", "var", "score") and not name.isupper()
    return " " in name or "___" in name or not _CLINICAL_WORDS.isdisjoint(parts)


def is_identifier(name: str) -> bool:
    """Whether it looks like a gene, probe or sample rather than a clinical variable."""
    return not is_clinical(name) and (name.isupper() or any(map(str.isdigit, name)))
