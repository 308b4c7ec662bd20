import gzip
import hashlib
import io
import zipfile

import pytest

from outlive_workers.errors import InputError
from outlive_workers.readers.library import glance, stored_form
from tests.support.ontology import TINY_OBO, gaf, public, read

GAF = gaf(("A", "GO:2", "IDA", "involved_in", "OLD|BOTH"), ("B", "GO:3", "IEA", "enables", "BOTH|12"))
GMT = b"Cell cycle, mitotic\tR-1\tA\t18S rRNA\tA\t\r\n\nEmpty\t\nOther\t\tB\n"


def zipped(*contents):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for k, content in enumerate(contents):
            archive.writestr(f"{k}.gmt", content)
    return stream.getvalue()


def test_an_ontology_keeps_its_live_terms_and_the_edges_within_a_namespace():
    ontology = read(TINY_OBO)
    assert ontology.ids == ["GO:1", "GO:2", "GO:3", "GO:4", "GO:5", "GO:7"]
    assert ontology.obsolete == ["GO:6"]
    assert ontology.positions["GO:20"] == ontology.positions["GO:2"]
    edges = set(zip(ontology.child + 1, ontology.parent + 1, ontology.relation, strict=True))
    assert edges == {(2, 1, 0), (3, 1, 0), (4, 2, 0), (4, 3, 1), (5, 3, 0), (5, 2, 2)}


def test_only_a_name_of_one_gene_is_a_synonym():
    assert read(GAF).synonyms == {"PA": "A", "PB": "B", "OLD": "A"}


def test_gene_sets_are_split_on_tabs_only():
    sets = read(GMT)
    assert sets.names == ["Cell cycle, mitotic", "Empty", "Other"]
    assert sets.genes == ["A", "18S rRNA", "B"]
    assert (sets.owner.tolist(), sets.member.tolist()) == ([0, 0, 2], [0, 1, 2])


@pytest.mark.parametrize(
    ("content", "kind", "release"),
    [
        (TINY_OBO, "gene_ontology", "2020-01-01"),
        (b"[Term]\nid: DOID:4\nname: disease\n", "disease_ontology", None),
        (GAF, "annotations", "2020-02-02"),
        (GMT, "gene_sets", None),
    ],
    ids=["go", "diseases", "gaf", "gmt"],
)
def test_packing_line_ends_and_storing_change_nothing(content, kind, release):
    plain, name = read(content), "x.gmt" if kind == "gene_sets" else "x"
    windows = b"\xef\xbb\xbf" + content.replace(b"\r", b"").replace(b"\n", b"\r\n")
    for form in (gzip.compress(content), zipped(content), windows):
        file = read(form)
        assert file.model_dump_json(exclude={"edition"}) == plain.model_dump_json(exclude={"edition"})
        assert (file.edition.kind, file.edition.release) == (kind, release)
        assert file.edition.sha256 == hashlib.sha256(form).hexdigest()
    assert glance(name, gzip.compress(content)) == glance(name, windows) == (kind, release)
    assert read(stored_form(plain)).model_dump_json() == plain.model_dump_json()


@pytest.mark.parametrize(
    ("content", "is_gene_sets"),
    [
        (b"Apoptosis\t\tBAX\tBCL2\t\nCycle\t\tCDK1\tCDK2\tCDK4\t\nRepair\t\tATM\t\n", True),
        (b"gene\tP1\tP2\nBAX\t1\t2\nATM\t3\t4\n", False),
        (b"id\tsex\tstage\tsite\tnote\nP1\tF\tII\tlung\nP2\tM\tIV\n", False),
        (b"id\t\tP1\tP2\tP3\nBAX\t\t1\t2\nATM\t\t3\n", False),
    ],
    ids=["gene sets", "matrix", "ragged table", "ragged matrix"],
)
def test_gene_sets_under_another_name_are_told_from_tables(content, is_gene_sets):
    assert glance("file.txt", content) == (("gene_sets", None) if is_gene_sets else None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"id,time\n1,2\n", "is not an ontology"),
        (gzip.compress(GAF)[:-20], "incomplete"),
        (GAF[:-60], "Line 4 of .* cut short"),
        (GMT + b"stray\n", "Line 5 of"),
        (TINY_OBO + b"\n[Term]\nid: GO:2\n", 'repeats the id "GO:2"'),
        (zipped(GMT, GMT), "several files"),
        (stored_form(read(GMT)).replace(b'"member":[0', b'"member":[9'), "damaged"),
        (stored_form(read(GMT)).replace(b" 1 ", b" 2 ", 1), "format version 2"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_the_public_files_have_their_stated_contents():
    go, annotations = public("go-basic.obo.gz"), public("human.gaf.gz")
    assert (len(go), len(go.obsolete), len(go.child)) == (28_140 + 11_238 + 4_180, 3_910, 85_713)
    assert (len(annotations.gene), annotations.edition.release) == (348_116, "2022-09-12")
    assert (len(public("doid.obo.gz")), len(public("reactome.gmt.gz"))) == (6_971, 2_546)
