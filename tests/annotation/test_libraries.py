"""An HMM library as a model: its rules, against HMMER's tables; and `famnet get`."""

import gzip
import hashlib
from pathlib import Path

import pandas as pd
import pyhmmer
import pytest
from conftest import famnet_here, fasta, hmm_text, snakemake
from mirrors import serving, write_tar

import famnet
from famnet.hmm.library_rules import read_thresholds
from famnet.search.digital import digital
from famnet.support.errors import FamnetError


def ko_list(hmms):
    """Whole families by their full score, parts by domain, and one that is never assigned."""
    rules = [
        ("-", "-") if k == 1 else (250.25, "full") if k % 3 == 2 else (30.1, "domain")
        for k in range(len(hmms))
    ]
    rows = (
        f'{hmm.name}\t{bits}\t{kind}\tall\t5" end of {hmm.name}\n'
        for hmm, (bits, kind) in zip(hmms, rules, strict=True)
    )
    return "knum\tthreshold\tscore_type\tprofile_type\tdefinition\n" + "".join(rows)


def clans(*nested):
    record = "# STOCKHOLM 1.0\n#=GF ID   TrpRS_{}\n#=GF CL   CL0039\n{}//\n".format
    return record(1, "") + record(2, "".join(f"#=GF NE   {name}\n" for name in nested))


@pytest.fixture
def files(hmms, targets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.hmm").write_bytes(hmm_text(hmms, binary=True))
    Path("a.faa").write_text(fasta(targets))


def searched(hmms, targets, **options):
    sequences = [digital(name, text) for name, text in targets.items()]
    return [
        (hits.query.name, hit)
        for hits in pyhmmer.hmmsearch(hmms, sequences, **options)
        for hit in hits.reported
    ]


def test_domains_are_hmmers_at_the_gathering_cut_offs(files, hmms, targets, caplog):
    caplog.set_level("INFO")
    famnet_here(
        "predict",
        "a.hmm",
        "a.faa",
        "-o",
        "out.tsv",
        "--domains",
        "domains.csv",
        "--counts",
        "counts.tsv",
    )
    hits = searched(hmms, targets, bit_cutoffs="gathering", Z=len(hmms))
    expected = {
        ("a", hit.name, name, a.target_from, a.target_to, a.hmm_from, a.hmm_to, round(d.score, 1),
         f"{d.i_evalue:.1e}")
        for name, hit in hits for d in hit.domains.reported for a in [d.alignment]
    }  # fmt: skip
    domains = pd.read_csv("domains.csv").drop(columns="coverage")
    assert (
        len(expected) > 50
        and set(domains.assign(evalue=domains.evalue.map("{:.1e}".format)).itertuples(False))
        == expected
    )
    best = {
        hit.name: (name, round(hit.score, 1))
        for name, hit in sorted(hits, key=lambda pair: pair[1].score)
        if hit.domains.reported
    }
    table = pd.read_csv("out.tsv", sep="\t")
    assert {r.id: (r.family, r.bits) for r in table.dropna(subset="family").itertuples()} == best
    assert table.confidence.isna().all() and "(GA cut-offs)" in caplog.text
    assert pd.read_csv("counts.tsv", sep="\t").iloc[0, 1:].sum() == len(
        {row[1:3] for row in expected}
    )


def test_each_profile_has_the_best_rule_that_it_can(hmms, three, tmp_path):
    profiles = [hmm.copy() for hmm in hmms[2:9:3]]
    profiles[1].cutoffs.gathering = profiles[2].cutoffs.gathering = profiles[2].cutoffs.trusted = (
        None
    )
    profiles[1].cutoffs.trusted = 9000.0, 9000.0
    (tmp_path / "a.hmm").write_bytes(hmm_text(profiles))
    library = famnet.load(tmp_path / "a.hmm")
    assert library.predict(three).family.fillna("").tolist() == ["TrpRS_2", "HisRS_2", ""]
    assert (
        library.rule()
        == "GA cut-offs for 1 profiles, TC cut-offs for 1 profiles, e-value <= 1e-05 for 1 profiles"
    )
    with pytest.raises(FamnetError, match="no mode and no confidence"):
        library.predict(three, min_confidence=0.9)


def test_kofamscans_rule_and_format(files, hmms, targets):
    Path("ko_list").write_text(ko_list(hmms))
    famnet_here(
        "predict",
        "a.hmm",
        "a.faa",
        "--thresholds",
        "ko_list",
        "--format",
        "kegg-mapper",
        "-o",
        "kos.txt",
    )
    rules = pd.read_csv("ko_list", sep="\t", index_col=0, na_values="-", quoting=3)
    expected = {
        f"{hit.name}\t{name}"
        for name, hit in searched(hmms, targets, T=0)
        if float(f"{(hit.best_domain if rules.score_type[name] == 'domain' else hit).score:.1f}")
        >= rules.threshold[name]
    }
    lines = Path("kos.txt").read_text().splitlines()
    assert len(expected) > 40 and {line for line in lines if "\t" in line} == expected
    assert list(dict.fromkeys(line.split("\t")[0] for line in lines)) == list(targets)
    Path("ko_list").write_text(ko_list(hmms[:-1]))
    with pytest.raises(FamnetError, match="lacks 1 of the profiles, such as IleRS_2"):
        famnet.load("a.hmm", thresholds="ko_list")


def test_a_retyped_ko_list_keeps_its_score_types(tmp_path):
    (path := tmp_path / "ko.csv").write_text("Knum;Threshold;Score Type\nK1;30,5;Domain\n")
    assert read_thresholds(path) == {"K1": (30.5, True, "")}
    path.write_text("knum,threshold,score_type\nK1,30,dom\n")
    with pytest.raises(FamnetError, match="line 2: the score type"):
        read_thresholds(path)


def test_of_a_clan_the_best_stays_unless_the_other_may_nest(files, three):
    def found(text):
        Path("clans.dat").write_text(text)
        return set(famnet.load("a.hmm", clans="clans.dat").domains(three["trp"]).family)

    assert found(clans("TrpRS_1")) - found(clans()) == {"TrpRS_1"} and "TrpRS_2" in found(clans())


def test_get_downloads_checks_and_names_a_library(files, hmms, three, tmp_path, capsys):
    mirror = tmp_path / "mirror"
    write_tar(
        mirror / "kofam/profiles.tar.gz",
        {f"profiles/{hmm.name}.hmm": hmm_text([hmm]).decode() for hmm in hmms},
    )
    contents = {
        "kofam/ko_list.gz": ko_list(hmms).encode(), "pfam/Pfam-A.hmm.gz": hmm_text(hmms),
        "pfam/Pfam-A.hmm.dat.gz": clans().encode(),
        "pfam/Pfam.version.gz": b"Pfam release : 38.0\n",
    }  # fmt: skip
    for name, content in (contents | {"ncbifam/hmm_PGAP.LIB": hmm_text(hmms)}).items():
        (mirror / name).parent.mkdir(exist_ok=True)
        (mirror / name).write_bytes(gzip.compress(content, 1) if name in contents else content)
    sums = (
        f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.name}\n"
        for path in list(mirror.glob("pfam/*"))
    )
    (mirror / "pfam/md5_checksums").write_text("".join(sums))
    with pytest.raises(FamnetError, match="run: famnet get pfam"):
        famnet.load("pfam")
    with serving(mirror) as (url, _):
        for name in "pfam", "kofam":
            famnet_here("get", name, "--mirror", url)
    famnet_here("get", "ncbifam", "--mirror", "mirror", "--to", "here")
    assert "38.0" in capsys.readouterr().out
    for name, rule in ("pfam", "clans"), ("kofam", "KofamScan"), ("here", "GA"):
        library = famnet.load(name)
        assert rule in library.rule() and "Licence" in dict(library.facts())
        assert library.predict(three).family[0] == "TrpRS_2"

    (mirror / "pfam/Pfam-A.hmm.gz").write_bytes(gzip.compress(hmm_text(hmms[:1])))
    with pytest.raises(FamnetError, match="not the published"):
        famnet_here("get", "pfam", "--mirror", "mirror")
    assert len(famnet.load("pfam").families) == len(hmms)

    config = {"mirror": "mirror", "shards": 2, "annotate": {"model": "kofam", "inputs": ["a.faa"]}}
    snakemake(tmp_path, config, "annotate")
    famnet_here("predict", "kofam", "a.faa", "-o", "alone.tsv")
    assert Path("alone.tsv").read_text() == Path("results/annotations/annotations.tsv").read_text()


@pytest.mark.parametrize(
    "table",
    [
        "My names\n\nFamily;Description;Group\ntrprs_2;ligase;J\n",
        "accession,name,category\nPF00002,ligase,J\n",
    ],
)  # fmt: skip
def test_names_describe_families_by_name_or_accession(files, table):
    Path("names.txt").write_text(table)
    families = famnet.load("a.hmm", names="names.txt").families
    assert families[["description", "group"]][1:3].values.tolist() == [
        ["Part 1 of TrpRS", ""],
        ["ligase", "J"],
    ]
