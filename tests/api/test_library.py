import gzip

import pytest
from sqlalchemy import select

from outlive_api.database.tables import Blob, Chunk
from tests.support.client import Client, ok
from tests.support.ontology import TINY_OBO, gaf
from tests.support.server import outlive

GAF = gaf(("SECRETGENE", "GO:4"), ("B", "GO:5"))


def similarity(client, ontology, annotations):
    result = client.run(
        "gene_similarity", ontology=ontology, annotations=annotations, aspect="BP", genes=["SECRETGENE", "B"]
    )
    assert result["tables"]["similarity"]["rows"] == [
        {"a": "SECRETGENE", "b": "B", "similarity": pytest.approx(2.68 / 5.48)}
    ]
    return result


def test_uploads_are_listed_and_used_by_their_own_project_only(client):
    ontology, annotations = client.upload(TINY_OBO, "go.txt"), client.upload(gzip.compress(GAF), "download")
    client.upload(b"\x1f\x8b broken", "broken.gmt.gz")
    client.upload(b"a\tb\tc\n1\t2\t3\n", "matrix.tsv")
    listed = ok(client.get(f"/projects/{client.project}/library"))
    assert [(file["id"], file["kind"], file["release"], file["installed"]) for file in listed] == [
        (annotations, "annotations", "2020-02-02", False),
        (ontology, "gene_ontology", "2020-01-01", False),
    ]
    similarity(client, ontology, annotations)
    client.new_project()
    params = {"ontology": ontology, "annotations": annotations, "genes": ["A", "B"]}
    ok(
        client.post(
            f"/projects/{client.project}/tasks", json={"analysis": "gene_similarity", "params": params}
        ),
        404,
    )


def test_an_upload_is_parsed_once_and_its_parsed_form_goes_with_it(each_server, database):
    def stored():
        with database.read() as session:
            query = select(Blob.item_id).where(Blob.project_id == user.project, Blob.task_id.is_(None))
            return len(session.scalars(query).all())

    with Client(each_server.url, each_server.member.email, token=each_server.member.token) as user:
        ontology, annotations = user.new_project().upload(TINY_OBO, "go.obo"), user.upload(GAF, "a.gaf")
        first = similarity(user, ontology, annotations)["provenance"]["library"]
        assert (stored(), ok(user.get(f"/projects/{user.project}/files"))["total"]) == (4, 2)
        # The upload can no longer be read, and a new name keeps the workers from using their memory of it.
        with database.write() as session:
            session.scalars(select(Chunk).join(Blob).where(Blob.item_id == ontology)).one().content = b"lost"
        ok(user.patch(f"/files/{ontology}", json={"name": "renamed.obo"}))
        second = similarity(user, ontology, annotations)["provenance"]["library"]
        assert second == [first[0] | {"name": "renamed.obo"}, first[1]]
        ok(user.delete(f"/files/{ontology}"), 204)
        assert stored() == 2


def test_installed_files_serve_everyone_until_they_are_removed(each_server, tmp_path):
    def library(*arguments):
        return outlive(each_server.env, "library", *arguments)

    paths = tmp_path / "a.gaf", tmp_path / "a.gaf", tmp_path / "notes.txt"
    paths[0].write_bytes(GAF)
    paths[2].write_text("Some notes")
    added = library("add", *paths)
    assert added.stdout.startswith("Installed a.gaf, release 2020-02-02")
    assert "Already installed" in added.stdout
    assert added.returncode == 1
    assert '"notes.txt" is not an ontology' in added.stderr

    with Client(each_server.url, each_server.member.email, token=each_server.member.token) as user:
        user.new_project()
        (file,) = ok(user.get(f"/projects/{user.project}/library"))
        try:
            assert file["installed"]
            assert library("list").stdout.split() == [file["id"], "annotations", "2020-02-02", "a.gaf"]
            result = similarity(user, user.upload(TINY_OBO, "go.obo"), file["id"])
            assert result["provenance"]["library"][1]["release"] == "2020-02-02"
            assert not any(
                b"SECRETGENE" in path.read_bytes() for path in each_server.folder.glob("data/*.db*")
            )
            for caller in (user, each_server.admin):
                ok(caller.get("/projects/library"), 404)
                ok(caller.delete(f"/files/{file['id']}"), 404)
            ok(user.post(f"/projects/{user.project}/cohort-proposals", json={"file_ids": [file["id"]]}), 404)
        finally:
            assert library("remove", "a.gaf").returncode == 0
        assert ok(user.get(f"/tasks/{result['task']['id']}/result"))
        ok(user.post(f"/tasks/{result['task']['id']}/rerun"), 404)
