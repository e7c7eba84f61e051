"""The sizes of the papers' datasets, as the papers give them."""

PAPERS_MAX_LENGTH = 1000
BENCHMARK_TASKS = 102
BENCHMARK_TASK_SIZE = 9077

# (proteins, families) after each filter: the DeepFam paper's Sections 2.3 and 3.2.
COUNTS: dict[str, dict[str, tuple[int, int | None]]] = {
    "cog2014": {
        "in exactly one COG": (1_674_176, 4_659),
        "length <= 1000": (1_652_408, 4_655),
        "family size >= 100": (1_565_976, 2_892),
        "family size >= 250": (1_389_595, 1_796),
        "family size >= 500": (1_129_428, 1_074),
    },
    "gds": {
        "in files of more than 10": (8_222, 86),
        "of these, trained on: length <= 1000": (8_222 - 284, None),
    },
}


def expected_size(source: str, min_family_size: int) -> int:
    """About how many proteins a dataset has, before it is read; 0 if that is not known."""
    counts = COUNTS["cog2014"]
    known = counts.get(f"family size >= {min_family_size}", counts["length <= 1000"])[0]
    return {"cog2014": known, "gds": 8_222, "scop167": 507_119}.get(source, 0)
