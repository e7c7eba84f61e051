"""No confident wrong call, whatever is in the training data."""

import json
import shutil

import numpy as np
import pytest
from conftest import RELEASED, TINY

import famnet
from famnet.hmm.hmm_files import read_profiles
from famnet.model import summary
from famnet.model.domain_confidence import CONTEXT, EVIDENCE, domain_log_odds
from famnet.sequences.alphabet import RESIDUES
from famnet.support.errors import FamnetError


@pytest.fixture(scope="module")
def of(demo):
    return lambda family, count=12, skip=0: demo.sequence[demo.family == family][
        skip : skip + count
    ].tolist()


def trained(tmp_path, families, **options):
    named = {
        name: {f"{name}{k}": text for k, text in enumerate(texts)}
        for name, texts in families.items()
    }
    return famnet.train(
        families=named, out=tmp_path / "m", force=True, **{"method": "phmm"} | options
    )


def called(model, proteins, **options):
    return model.predict(proteins, **options).family.fillna("").tolist()


@pytest.mark.parametrize(("members", "fused"), [(2, 1), (3, 1), (12, 1), (12, 3)])
def test_a_fused_member_adds_nothing_to_its_profile(of, tmp_path, members, fused):
    trp, ala = of("TrpRS", members, 20), of("AlaRS")
    odd = [trp[k] + ala[k] if k % 2 else ala[k] + trp[k] for k in range(fused)]
    model = trained(tmp_path, {"trp": odd + trp[fused:]})
    assert model.families["columns"][0] < 480 and called(model, ala[4:8] + trp[:1]) == [""] * 4 + [
        "trp"
    ]
    assert "trp0 of trp (kept" in summary.as_text(model.facts())


def test_hmmbuilds_rule_keeps_the_fused_part(of, tmp_path):
    model = trained(
        tmp_path,
        {"trp": [of("TrpRS")[0] + of("AlaRS")[0], *of("TrpRS")[1:]]},
        profile_rule="hmmbuild",
    )
    assert model.families["columns"][0] > 1000


def test_mislabelled_members_stay_out_of_profile_and_network(of, tmp_path):
    model = trained(
        tmp_path,
        {"ser": of("SerRS", 20) + of("ArgRS", 2), "his": of("HisRS")},
        method="famnet",
        **TINY | {"epochs": 60},
    )
    assert all(
        called(model, of("ArgRS", 6), mode=mode) == [""] * 6 for mode in ("balanced", "fast")
    )
    # The demo's seventh SerRS is a flotillin.
    odd = {row["id"] for row in model.info["odd_members"] if not row["kept"]}
    assert odd == {"ser6", "ser20", "ser21"}


def test_a_family_of_two_types_gets_two_profiles(of, tmp_path):
    model = trained(tmp_path, {"both": of("SerRS", 20) + of("ArgRS", 8)})
    assert called(model, of("ArgRS", 3, 30) + of("SerRS", 3, 30)) == ["both"] * 6
    assert [hmm.name for hmm in read_profiles(tmp_path / "m/profiles.h3m")] == [
        "both",
        "both.type2",
    ]


def test_a_family_of_fragments_keeps_its_length(of, tmp_path):
    rng, whole = np.random.default_rng(0), of("AlaRS", 30)
    pieces = [
        text[start : start + 300] for text in whole[4:] for start in [rng.integers(len(text) - 300)]
    ]
    model, other = trained(tmp_path, {"ala": whole[:4] + pieces}), of("AlaRS", 1, 35)[0]
    assert (
        model.families["columns"][0] > 700
        and called(model, [other, other[:250], other[400:700]]) == ["ala"] * 3
    )


def test_the_longest_member_and_a_family_of_long_ones_have_bounded_profiles(of, tmp_path):
    noise = "".join(np.random.default_rng(0).choice(list(RESIDUES), 99_000))
    model = trained(
        tmp_path, {"ser": [*of("SerRS", 5), noise + of("SerRS")[6]], "long": [noise[::-1][:30_000]]}
    )
    assert model.families["columns"].tolist() == [3000, pytest.approx(440, abs=40)]
    assert called(model, [noise[::-1], of("SerRS")[8]]) == ["long", "ser"]


def test_families_that_share_sequences_are_confused_and_say_so(of, tmp_path):
    model = trained(tmp_path, {"A": of("TrpRS"), "B": of("TrpRS"), "C": of("HisRS")})
    table = model.predict(of("TrpRS", 4, 20) + of("HisRS", 1, 20))
    assert table.confidence[:4].between(0.3, 0.5).all() and table.confidence[4] > 0.8
    assert table.note[:4].str.contains(
        "confused with [AB]"
    ).all() and "A and B cannot be told apart" in summary.as_text(model.facts())


def test_background_is_never_assigned_unless_it_is_plainly_a_member(of, tmp_path):
    background = dict(enumerate(of("IleRS", 20) + of("LeuRS", 20))) | {
        "stray": of("ValRS", 1, 40)[0]
    }
    model = trained(tmp_path, {"val": of("ValRS", 30)}, background=background)
    assert called(model, background) == [""] * 40 + ["val"] and "stray is a val" in summary.as_text(
        model.facts()
    )
    fragment, paralogue = model.predict(
        [of("ValRS", 1, 41)[0][:300], of("IleRS", 1, 41)[0]]
    ).confidence
    assert fragment > 0.6 and paralogue < 0.5


def test_a_weak_match_is_unknown_and_says_why(of, tmp_path):
    table = (
        trained(tmp_path, {"tyr": of("TyrRS", 40), "his": of("HisRS")})
        .predict(of("TrpRS", 40))
        .dropna(subset="bits")
    )
    assert len(table) > 5 and set(table.status) == {"unknown"} and set(table.candidate) == {"tyr"}
    assert table.confidence.median() < 0.1
    assert table.evalue.notna().all() and table.note.notna().all()


@pytest.mark.parametrize(
    ("method", "mode"), [("famnet", "balanced"), ("famnet", "fast"), ("phmm", None)]
)
def test_a_masked_or_repetitive_tail_hides_nothing(model_folder, three, method, mode):
    tails = "Q" * 400, "X" * 800, "GGS" * 300, "PEPTAK" * 100
    proteins = [text for tail in tails for text in (three["his"] + tail, tail + three["his"])]
    assert called(famnet.load(model_folder(method)), proteins, mode=mode) == ["HisRS"] * 8


def test_a_domain_is_judged_by_itself_and_repeats_are_listed(model, three):
    trp, his = three["trp"], three["his"]
    table = model.predict([trp, trp + three["tyr"][::-1] * 9])
    assert table.confidence[1] == pytest.approx(table.confidence[0], abs=0.02)
    domains = model.domains((trp + his) * 12)
    assert domains.family.tolist() == ["TrpRS", "HisRS"] * 12
    np.testing.assert_allclose(domains.start[::2], np.arange(12) * len(trp + his), atol=15)


def test_the_screen_finds_what_an_untrained_network_misses(demo, queries, tmp_path):
    model = famnet.train(demo.groupby("family").head(4), out=tmp_path / "m", **TINY | {"epochs": 1})
    members = queries[queries.family != ""]
    fast, balanced, thorough = (
        model.predict(members, mode=mode).candidate.to_numpy()
        for mode in ("fast", "balanced", "thorough")
    )
    assert (fast == members.family).mean() < 0.5 < 0.9 < (balanced == members.family).mean() and (
        balanced == thorough
    ).mean() > 0.95


def test_more_evidence_never_lowers_confidence():
    rng = np.random.default_rng(0)
    features = {name: rng.normal(size=1000) for name in EVIDENCE + CONTEXT}
    for name in EVIDENCE:
        assert (
            domain_log_odds(features | {name: features[name] + 0.1}) >= domain_log_odds(features)
        ).all()


@pytest.mark.parametrize("released", [False, True])
def test_an_edited_model_json_gives_one_line(model_folder, tmp_path, released):
    folder = shutil.copytree(
        RELEASED / "model-1" if released else model_folder("phmm"), tmp_path / "m"
    )
    info = json.loads((folder / "model.json").read_text())
    edits = [{k: v for k, v in info.items() if k != key} for key in info.keys() - {"loss"}]
    edits += [
        info | {key: value}
        for key in ("settings", "confidence", "crc32", "method", "format")
        for value in ({}, None)
    ]
    edits += [info | {"settings": info["settings"] | {"filters": 3}}, []]
    for edited in edits:
        (folder / "model.json").write_text(json.dumps(edited))
        with pytest.raises(FamnetError, match=r"\A[^\n]*(model.json|no method)[^\n]*\Z"):
            famnet.load(folder)
