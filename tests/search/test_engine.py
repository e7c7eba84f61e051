"""The screens in front of HMMER, against HMMER itself."""

import subprocess
from io import BytesIO
from pathlib import Path

import numpy as np
import pyhmmer
import pytest
from Bio import AlignIO, SearchIO
from conftest import cli, famnet_here, fasta, hmm_text, needs_hmmer

import famnet
from famnet.hmm.library import Library
from famnet.search.digital import digital, packed_digital
from famnet.search.domains import UNFILTERED, hmmer_domains, strongest, viterbi_domains
from famnet.search.engine import screen_for
from famnet.search.screen import Filters, Pairs, Screen, Targets
from famnet.sequences.alphabet import BACKGROUND
from famnet.sequences.packed import Packed
from famnet.support.errors import FamnetError


def table(all_hits):
    file = BytesIO()
    for hits in all_hits:
        for form in "targets", "domains":
            hits.write(file, format=form, header=False)
        file.write(
            repr(
                [
                    hits.query.name,
                    hits.Z,
                    hits.searched_sequences,
                    hits.searched_residues,
                    hits.T if hits.mode == "search" else None,
                ]
            ).encode()
        )
    return file.getvalue().decode().splitlines()


@pytest.fixture(scope="module")
def sequences(targets):
    return [digital(name, text) for name, text in targets.items()]


@pytest.mark.parametrize("program", ["hmmsearch", "hmmscan"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bit_cutoffs": "gathering"},
        {"E": 1e-20, "Z": 1e6},
        {"T": 300},
        {"bias_filter": False},
        {"F1": 1, "F2": 1},
    ],
)
def test_the_stand_ins_give_pyhmmers_tables(hmms, sequences, program, options, monkeypatch):
    monkeypatch.setattr("famnet.search.engine.SMALLEST_CHUNK_RESIDUES", 5000)
    monkeypatch.setattr("famnet.search.engine.CHUNK_RESIDUES", 5000)
    monkeypatch.setattr("famnet.search.top_hits.PROTEINS_AT_ONCE", 7)
    some = sequences[:: 3 if "F1" in options else 1]
    inputs = (hmms, some) if program == "hmmsearch" else (some, hmms)
    expected = table(getattr(pyhmmer, program)(*inputs, cpus=1, **options))
    assert (
        len(expected) > 30
        and table(getattr(famnet, program)(*inputs, cpus=2, **options)) == expected
    )


def test_what_the_screens_cannot_serve_goes_to_hmmer(hmms, sequences):
    optimised = hmms[2].to_profile().to_optimized()
    assert table(famnet.hmmsearch(optimised, sequences)) == table(
        pyhmmer.hmmsearch(optimised, sequences)
    )


def test_the_screens_rule_out_nearly_all_and_can_be_turned_off(hmms, sequences, monkeypatch):
    def candidates():
        screen, targets = screen_for(Library.of(hmms), 20, 2), Targets(packed_digital(sequences))
        return len(Pairs.join(screen.candidates(block, targets) for block in screen.blocks).rows)

    assert 50 < candidates() < 0.1 * len(hmms) * len(sequences)
    monkeypatch.setenv("FAMNET_SCREEN", "0")
    assert candidates() == len(hmms) * len(sequences)


@pytest.mark.parametrize("length", [12, 40, 1000])
def test_the_first_screen_keeps_all_that_hmmers_first_filter_keeps(hmms, demo, length, monkeypatch):
    """With the later filters off, HMMER reports what passes its first one."""
    monkeypatch.setattr("famnet.search.screen.GAPPED_RAISE", ((0,), (-999,)))
    some = [
        digital(k, text[50 : 50 + length] + "XBZJ"[: length // 10])
        for k, text in enumerate(demo.sequence[::4])
    ]
    short = [hmm for hmm in hmms if hmm.M < 200]
    options = UNFILTERED | {"F1": 0.02}
    expected = {
        (k, int(hit.name))
        for k, hits in enumerate(pyhmmer.hmmsearch(short, some, **options))
        for hit in hits
    }
    screen = Screen(Library.of(short), 0, Filters())
    pairs = screen.aligned_pairs(screen.blocks[0], Targets(packed_digital(some)))
    found = set(zip(pairs.profiles.tolist(), pairs.rows.tolist(), strict=True))
    assert len(expected) > 10 and expected <= found and len(found) < 2 * len(expected)


def test_viterbi_scores_and_places_follow_hmmers(hmms, queries):
    library, proteins = Library.of(hmms[2::3]), Packed.of(queries.sequence)
    found = viterbi_domains(
        library, proteins, *np.divmod(np.arange(6 * len(proteins)), len(proteins))
    )
    found = found[found["bits"] > 150]
    exact = hmmer_domains(library, proteins, found, whole=False)
    shortfall = exact["bits"] - found["bits"]  # of the best path against the sum of all
    assert len(found) >= 18 and (shortfall > 0).mean() > 0.9 and 3 < np.median(shortfall) < 20
    assert all(
        np.median(abs(exact[end] - found[end])) <= 3
        for end in ("start", "stop", "hmm_start", "hmm_stop")
    )


def test_viterbi_evalues_are_about_right_on_random_sequences(hmms):
    codes = np.random.default_rng(0).choice(20, 3000 * 300, p=BACKGROUND).astype(np.uint8)
    rows = np.arange(3000)
    found = viterbi_domains(
        Library.of(hmms[2:9:3]), Packed(codes, np.arange(3001) * 300), rows % 3, rows
    )
    assert 0.025 < (strongest(found, "row")["evalue"] / 3 < 0.05).mean() < 0.1


def parsed(path, form):
    def plain(item):
        return {
            k: v
            for k, v in vars(item).items()
            if isinstance(v, int | float | str) and k not in ("version", "target")
        }

    return [
        (
            plain(query),
            plain(hit),
            [
                (
                    plain(hsp),
                    [
                        (plain(part), part.hit and str(part.hit.seq), part.aln_annotation)
                        for part in hsp
                    ],
                )
                for hsp in hit
            ],
        )
        for query in SearchIO.parse(path, form)
        for hit in query
    ]


@needs_hmmer
@pytest.mark.parametrize(
    "command",
    [
        "hmmsearch -A {}.sto", "hmmsearch --cut_ga --acc --notextw -Z 61295632 --cpu=1",
        "hmmsearch -T0 --domT 30 --noali --nobias --cpu 0", "hmmscan --cut_tc",
        "hmmscan -E 1e-9 --domE 0.1 --domZ 5 --acc --noali",
    ],
)  # fmt: skip
def test_biopython_reads_our_outputs_as_it_reads_hmmers(
    hmms, targets, tmp_path, monkeypatch, command
):
    monkeypatch.chdir(tmp_path)
    Path("a.hmm").write_bytes(hmm_text(hmms))
    Path("a.faa").write_text(fasta((f"{name} a protein", text) for name, text in targets.items()))
    subprocess.run(["hmmpress", "a.hmm"], check=True, capture_output=True)
    words = (command + " -o{0}.txt --tblout={0}.tbl --domtblout {0}.dom a.hmm a.faa").replace(
        "{}", "{0}"
    )
    subprocess.run(words.format("theirs").split(), check=True)
    famnet_here(*words.format("ours").split())
    for suffix, form in (
        ("txt", "hmmer3-text"),
        ("tbl", "hmmer3-tab"),
        ("dom", f"{words.split()[0]}3-domtab"),
    ):
        expected = parsed(f"theirs.{suffix}", form)
        assert len(expected) > 30 and parsed(f"ours.{suffix}", form) == expected
    if "-A" in command:
        ours, theirs = (
            [[(r.id, r.seq) for r in a] for a in AlignIO.parse(f"{name}.sto", "stockholm")]
            for name in ("ours", "theirs")
        )
        assert len(theirs) > 10 and ours == theirs


def test_pipes_help_and_unknown_options(hmms, three, tmp_path):
    (tmp_path / "a.hmm").write_bytes(hmm_text(hmms[:3]))
    for name in "-", "/dev/stdin":
        done = cli("hmmscan", "--noali", tmp_path / "a.hmm", name, input=fasta(three))
        assert ">> TrpRS_2" in done.stdout and done.stdout.endswith("[ok]\n") and not done.stderr
    assert cli("hmmsearch", "-h").stdout.splitlines()[1].split()[1:3] == ["HMMER", "3.4"]
    assert "unrecognized" in cli("hmmsearch", "--stall", "a", "b").stderr
    (tmp_path / "a.faa").write_text(fasta(three))
    with pytest.raises(FamnetError, match="TrpRS_0 has no noise cut-off"):
        famnet_here("hmmsearch", "--cut_nc", tmp_path / "a.hmm", tmp_path / "a.faa")
