"""A small COG in each release's layout, and a loopback server that can misbehave."""

import gzip
import hashlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

FILES = {
    "cog2014": (
        "cog2003-2014.csv",
        "prot2003-2014.fa.gz",
        "cognames2003-2014.tab",
        "fun2003-2014.tab",
    ),
    "cog2020": (
        "cog-20.cog.csv",
        "cog-20.fa.gz",
        "cog-20.def.tab",
        "fun-20.tab",
        "checksums.md5.txt",
    ),
    "cog2024": (
        "cog-24.cog.csv",
        "COGorg24.faa.gz",
        "cog-24.def.tab",
        "cog-24.fun.tab",
        "checksums.md5",
    ),
}


def cog_proteins(demo):
    """(sequence, COG of each domain): three families of 12, one of 2, and three special cases."""
    families = {"TrpRS": "COG0180", "HisRS": "COG0124", "SerRS": "COG0172"}
    few = demo[demo.family.isin(families)].groupby("family").head(12)
    proteins = [(row.sequence[:150], [families[row.family]]) for row in few.itertuples()]
    first, last = proteins[0], proteins[-1]
    return [
        *proteins,
        (first[0] + last[0], first[1] + last[1]),  # two COGs
        (first[0] * 2, first[1] * 2),  # one COG twice
        (first[0] * 7, first[1]),  # too long
        ("MKVLAAGIWE", ["COG9999"]),
        ("MKVLSAGIWE", ["COG9999"]),
    ]


def write_cog(mirror, source, proteins):
    rows, entries = [], []
    for n, (sequence, cogs) in enumerate(proteins):
        accession = f"WP_{n:04}.1"
        for cog in cogs:
            if source == "cog2014":
                rows.append(f"{100 + n},Genus_uid1,{100 + n},{len(sequence)},1,9,{cog},0,")
            else:
                rows += [
                    f"G{g},GCF_{g}.1,{accession},9,1-4=6-9,8,{cog},{cog},0,,,,{',' * g}"
                    for g in (0, 1)
                ]
        header = {"cog2014": f"gi|{100 + n}|ref|{accession}|", "cog2020": f"WP_{n:04}_1"}
        entries.append(f">{header.get(source, accession)} protein [Genus]\n{sequence}\n")
    entries.append(">gi|7|ref|WP_9.1| in no COG\nMKV\n")
    names = 'COG0124\tJ\tHisRS \x91a\x92 "b\nCOG0172\tJE \tSerRS\tx\t\t\t\nCOG0180\tE\t<b>TrpRS</b>'
    middle = {"cog2014": "", "cog2020": "FCCCFC\t", "cog2024": "1\tFCCCFC\t"}[source]
    contents = [
        "\n".join(rows).encode() + b"\n",
        gzip.compress("".join(entries).encode()),
        (("# COG\tfunc\tname\n" if source == "cog2014" else "") + names).encode("latin-1"),
        f"1\tINFORMATION\nJ\t{middle}Translation\nE\t{middle}Amino acids\n".encode(),
    ]
    pairs = zip(FILES[source], contents, strict=False)
    contents.append(
        "".join(f"{hashlib.md5(c).hexdigest()}  {name}\n" for name, c in pairs).encode()
    )
    (mirror / source).mkdir(parents=True)
    for name, content in zip(FILES[source], contents, strict=False):
        (mirror / source / name).write_bytes(content)
    return mirror / source


@contextmanager
def serving(folder, faults=()):
    """Gives the address and each request's Range. Requests meet `faults` in turn, then none."""
    faults, ranges = list(faults), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            fault, path = faults.pop(0) if faults else None, folder / self.path.lstrip("/")
            ranges.append(self.headers["Range"])
            if isinstance(fault, int) or not path.exists():
                self.answer(fault or 404, b"", {"Location": self.path})
                return
            body = {"page": b"<html>Sign in</html>"}.get(fault, path.read_bytes())
            if fault == "corrupt":
                body = body[:-9] + bytes([body[-9] ^ 1]) + body[-8:]
            start = int(ranges[-1][6:-1]) if ranges[-1] and fault != "no ranges" else 0
            if start >= len(body):
                self.answer(416, b"", {})
                return
            resumed = (
                {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"} if start else {}
            )
            self.answer(
                206 if start else 200, body[start:], resumed, 100_000 if fault == "cut" else None
            )

        def answer(self, status, body, headers, sent=None):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[:sent])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", ranges
        server.shutdown()
