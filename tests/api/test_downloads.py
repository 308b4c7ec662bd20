import csv
import io
import zipfile

from tests.support.client import ok

TABLE = "id,time,event,arm\n" + "".join(
    f"P{k},{k},{int(k % 3 > 0)},{('=1+1', '<b>x</b>')[k % 2]}\n" for k in range(1, 41)
)


def test_a_restyled_result_reaches_every_download(client):
    cohort = client.cohort(client.upload(TABLE.encode(), "trial.csv"), id_column="id", name="Trial")
    task = client.run("kaplan_meier", cohort=cohort, group="arm")["task"]["id"]
    ok(client.put(f"/tasks/{task}/figures/survival/style", json={"x_label": "Weeks on study"}))

    svg = client.get(f"/tasks/{task}/figures/survival", params={"format": "svg"}).text
    assert "Weeks on study" in svg
    assert "&lt;b&gt;x&lt;/b&gt;" in svg
    folder = zipfile.ZipFile(io.BytesIO(client.get(f"/tasks/{task}/archive").content))
    assert folder.read("figures/survival.png").startswith(b"\x89PNG")
    groups = csv.DictReader(io.StringIO(folder.read("tables/groups.csv").decode()))
    assert {(row["group"], row["n"]) for row in groups} == {("'=1+1", "20"), ("<b>x</b>", "20")}
    assert client.get(f"/cohorts/{cohort}/csv").text.splitlines()[:3] == [
        "id,time,event,arm,os_time,os_status",
        "P1,1,1,<b>x</b>,1,1",
        "P2,2,1,'=1+1,2,1",
    ]
    (flow,) = client.run("report", tasks=[task])["tables"]["flow"]["rows"]
    assert (flow["cohort"], flow["analysed"], flow["events"]) == ("Trial", 40, 27)
    variables = client.run("cohort_overview", cohort=cohort)["tables"]["variables"]["rows"]
    assert [row["variable"] for row in variables] == ["time", "event", "arm"]
