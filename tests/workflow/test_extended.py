"""The harder splits, DIAMOND and someone else's method, on families with awkward names."""

import re
import shutil

import pandas as pd
import pytest
from browser import after, visit
from conftest import biopython_records, fasta, needs_diamond, snakemake

pytestmark = needs_diamond
NAMES = {
    "TrpRS": "a/b c",
    "TyrRS": '</script><img src=x> "$x^$"',
    "HisRS": "=it's",
    "SerRS": "../a",
}
SPLITS = "cluster", "open"


def ids(path):
    return [record.id for record in biopython_records(path)]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, demo):
    folder = tmp_path_factory.mktemp("an extended run")
    few = demo[demo.family.isin(NAMES)].groupby("family").head(12)
    few = few.assign(family=few.family.map(NAMES), sequence=few.sequence.str[:150])
    few = pd.concat([few, few.assign(id=few.id + "_twin", sequence="M" + few.sequence)])
    (folder / "a.faa").write_text(fasta(zip(few.id, few.sequence, strict=True)))
    few.drop(columns="sequence").to_csv(folder / "a.csv", index=False)
    dataset = {
        "source": "files",
        "fasta": "a.faa",
        "labels": "a.csv",
        "folds": 2,
        "tested_folds": 1,
    }
    config = {
        "run": ["mine"],
        "shards": 1,
        "threads": 1,
        "datasets": {"mine": dataset | {"splits": [*SPLITS, "remote"], "methods": ["best_hit"]}},
        "methods": {
            "best_hit": {"sensitivity": "fast"},
            "oracle": {"predictions": "oracle/{split}-{fold}.csv"},
        },
    }
    snakemake(folder, config, "export")
    (folder / "oracle").mkdir()
    for path in (folder / "results/exports/mine").glob("*/[!.]*"):
        calls = few[few.id.isin(ids(path / "test.faa"))].assign(score=1)
        if path.parent.name == "remote":
            trained = pd.read_csv(path / "train.tsv", sep="\t").query("family == 'positive'")
            calls = calls[calls.group.isin(few.group[few.id.isin(trained.id)])].assign(
                family="positive"
            )
        calls[["id", "family", "score"]].to_csv(
            folder / f"oracle/{path.parent.name}-{path.name}.csv", index=False
        )
    snakemake(folder, config)
    return folder / "results", few


def test_no_cluster_and_no_left_out_family_crosses_a_split(finished):
    results, few = finished
    clusters = pd.read_parquet(results / "datasets/mine/clusters.parquet").set_index("id").cluster
    sides = {
        s: [ids(results / f"exports/mine/{s}/0/{n}.faa") for n in ("train", "test")] for s in SPLITS
    }
    trained, tested = sides["cluster"]
    assert not set(clusters[trained]) & set(clusters[tested]) and len(trained + tested) == len(few)
    assert all((name + "_twin" in tested) == (name in tested) for name in few.id[:48])
    trained, tested = (few.family[few.id.isin(side)].value_counts() for side in sides["open"])
    assert len(trained) == 2 and tested.drop(trained.index).tolist() == [24, 24]


def test_someone_elses_method_joins_every_table(finished):
    summary = pd.read_csv(finished[0] / "summary.tsv", sep="\t").query("level != 'group'")
    values = summary.set_index(["method", "split", "metric"]).value
    assert values["oracle", "cluster", "accuracy"] == values["oracle", "remote", "roc50"] == 1
    assert (
        values["oracle", "open", "outsiders_assigned"]
        == 1
        > values["best_hit", "open", "outsiders_assigned"]
    )
    for name in "by-identity.mine.cluster", "rejection.mine", "roc.mine.4":
        assert "oracle" in (finished[0] / f"figures/{name}.tsv").read_text()


def test_the_page_has_the_analyses_and_names_stay_text(finished):
    text = visit(finished[0] / "report.html")
    assert all(title in text for title in ("Identity that is left", "Unknown families", "SHA-256"))
    assert not shutil.which("chromium") or all(name in text for name in NAMES.values())


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_table_of_families_is_searched_and_sorted(finished):
    script = """
    const box = document.querySelector(".searchable"), seen = [];
    const names = () => [...box.querySelectorAll("td:first-child")];
    const look = () => seen.push(names().map((cell) => cell.textContent[0]).join(""));
    for (const _ of [1, 2]) { box.querySelector("th").click(); look(); }
    box.querySelector("input").value = "A/B";
    box.querySelector("input").dispatchEvent(new Event("input"));
    look();
    document.body.append("SEEN " + seen.join(" "));
    """
    rising, falling, found = re.search("SEEN (.*)", after(finished[0] / "report.html", script))[
        1
    ].split()
    assert rising == falling[::-1] and len(rising) == 4 and rising[-1] == found == "a"
