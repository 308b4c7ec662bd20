"""What a running server writes, and what its workers know."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from outlive_api.database.tables import Base
from tests.support.client import ok
from tests.support.studies import simulated_files

MARKER = "Zq7markerX"


def written_parts(path):
    """The object store is gigabytes of holes, which are slow to read."""
    with path.open("rb") as stream:
        end, descriptor = 0, stream.fileno()
        while True:
            try:
                start = os.lseek(descriptor, end, os.SEEK_DATA)
            except OSError as error:
                if error.errno == errno.ENXIO:  # no more data
                    return
                raise
            end = os.lseek(descriptor, start, os.SEEK_HOLE)
            yield os.pread(descriptor, end - start, start)


def test_a_marker_in_an_upload_is_nowhere_in_the_clear(each_server, user, database, postgres):
    user.new_project(MARKER)
    clinical, matrix = simulated_files(genes=1500, prefix=MARKER)
    files = user.upload(clinical, f"{MARKER}.csv"), user.upload(matrix, f"{MARKER}.tsv")
    assert MARKER in str(user.propose(*files))
    cohort = user.cohort(*files, id_column="id", name=MARKER)
    result = user.run("signature", cohort=cohort, terms=["arm"], validation={"folds": 3})
    assert MARKER in str(result["tables"]["scores"])
    ok(user.get(f"/tasks/{result['task']['id']}/archive"))
    ok(user.get(f"/cohorts/{cohort}/genes", params={"search": MARKER}))
    ok(user.get(f"/tasks/{result['task']['id']}/tables/{MARKER}"), 404)
    assert MARKER in user.wait(user.submit("kaplan_meier", cohort=cohort, group=f"{MARKER}?"))["error"]

    with database.read() as session:
        for table in Base.metadata.sorted_tables:
            for row in session.execute(select(table)):
                assert not any(
                    MARKER.encode() in (c if isinstance(c, bytes) else str(c).encode()) for c in row
                )
    # The server's folder holds its data, its log, and its folder for temporary files.
    places = [each_server.folder, each_server.ray_folder(), postgres.folder]
    written = [path for place in places for path in place.rglob("*") if path.is_file()]
    # The object store is a deleted file that the raylet holds open.
    raylet = each_server.process.raylet()
    store = [
        fd
        for fd in Path(f"/proc/{raylet.pid}/fd").iterdir()
        if "plasma" in str(fd.resolve()) and fd.is_file()
    ]
    assert any(any(written_parts(path)) for path in store)
    assert len(written) > 20
    for path in written + store:
        with suppress(FileNotFoundError):
            assert not any(MARKER.encode() in piece for piece in written_parts(path)), path


def test_workers_start_without_the_services_secrets(postgres_server):
    raylet = postgres_server.process.raylet()
    assert not [name for name in raylet.environ() if name.startswith(("OUTLIVE_", "PG"))]
