"""One annotation as several jobs: records are dealt out in chunks, and the rows dealt back in."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

from famnet.annotation.annotator import Annotator, Options
from famnet.annotation.inputs import SAMPLED, Source, in_chunks, sampled
from famnet.annotation.rows import ANNOTATED

DEALT = 1024


def _read(path: str) -> pa.Table:
    return pa.ipc.open_stream(pa.memory_map(path)).read_all()


def deal(sources: list[Source], shards: list[str], index: str) -> None:
    """`index` gets the samples' names and each chunk's size."""
    sizes: list[int] = []
    with ExitStack() as stack:
        writers = [stack.enter_context(pa.ipc.new_stream(path, SAMPLED)) for path in shards]
        for chunk in in_chunks(sampled(sources), DEALT, 1):
            writers[len(sizes) % len(writers)].write_table(chunk)
            sizes.append(len(chunk))
    Path(index).write_text(json.dumps({"samples": [name for name, _ in sources], "sizes": sizes}))


def annotate_shard(model: Annotator, options: Options, shard: str, out: str) -> None:
    """Annotate the records in the file `shard`."""
    records = (pa.Table.from_batches([batch]) for batch in _read(shard).to_batches())
    with pa.ipc.new_stream(out, ANNOTATED) as writer:
        for table in model.stream(records, options):
            writer.write_table(table)


def gathered(shards: list[str], index: str) -> tuple[list[str], Iterable[pa.Table]]:
    """The samples, and the rows in the order of the input."""
    listed, tables = json.loads(Path(index).read_text()), list(map(_read, shards))

    def chunks() -> Iterator[pa.Table]:
        for number, size in enumerate(listed["sizes"] or [0]):
            shard = tables[number % len(tables)]
            yield shard[:size]
            tables[number % len(tables)] = shard[size:]

    return listed["samples"], chunks()
