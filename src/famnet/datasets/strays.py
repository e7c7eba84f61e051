"""Bad records in a public database: a few are left out, and many stop the run."""

from collections.abc import Collection

from famnet.support.errors import FamnetError
from famnet.support.progress import log

MOST_STRAYS = 0.01  # of all records; a second bad record in a small file is not yet many
FEW = 2


def left_out(faults: Collection[str], records: int) -> dict[str, int]:
    """What to add to a dataset's first count. Each of `faults` says where a record is, and why."""
    if not faults:
        return {}
    summary = (
        f"{len(faults):,} of {records:,} records cannot be used. The first: {next(iter(faults))}"
    )
    if len(faults) > max(MOST_STRAYS * records, FEW) or len(faults) == records:
        raise FamnetError(summary)
    log.warning(f"{summary}. They are left out")
    return {"left_out": len(faults)}
