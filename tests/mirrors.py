"""Small databases in their upstream layouts, and a loopback server that can misbehave."""

import gzip
import hashlib
import tarfile
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from itertools import product
from threading import Thread

import numpy as np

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
            if fault == "stall":  # until the client is gone
                self.answer(200, body, {}, len(body) // 2)
                self.rfile.read()
                return
            if fault in ("endless", "endless cut"):  # only the closed connection marks the end
                self.send_response(200)
                self.end_headers()
                self.wfile.write(body[: 100_000 if fault == "endless cut" else None])
                return
            if fault == "x-gzip":
                self.answer(200, body, {"Content-Encoding": fault})
                return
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


def write_tar(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, BytesIO(text.encode()))
    return path


def write_zip(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def gds_members(demo):
    """Files of 12, in which the last protein of two is long, and one file that is too small."""
    files = {
        "ClassA_Peptide_Interleukin8": ("TrpRS", 0, 12),
        "ClassA_Interleukin8_Interleukin8": ("TrpRS", 12, 24),
        "ClassA_Peptide_NeuromedinB-U": ("HisRS", 0, 12),
        "ClassD_Pheromone_Alpha": ("SerRS", 0, 12),
        "ClassC_Taste_Few": ("TyrRS", 0, 10),
    }
    members = {"gds/readme.txt": "Not FASTA."}
    for name, (family, start, stop) in files.items():
        texts = list(demo.sequence[demo.family == family][start:stop].str[:120])
        texts[-1] *= 9 if "Peptide" in name else 1
        members[f"gds/{name}.txt"] = "".join(f">gi|7|ref|| receptor\r\n{s}\r\n" for s in texts)
    return members


def scop_members(demo):
    """Two tasks over the same domains, with a repeated id and a homolog that has no sccs."""

    def domains(family, sccs):
        members = demo[demo.family == family][:6]
        return "".join(
            f">{r.id}  {sccs} (A:) x\n{r.sequence[:120].lower()}\n\n" for r in members.itertuples()
        )

    trp, tyr = domains("TrpRS", "c.26.1.1"), domains("TyrRS", "c.26.1.10")
    his, ser = domains("HisRS", "d.104.1.1"), domains("SerRS", "d.104.1.2")
    homolog = ">UniRef_1 a hit\nMKRIFSGVKPTGHLTLGNYLGAV\n"
    members = {"SCOP167-superfamily/pos--train.fasta": ""}
    for task, tested, trained in ("c.26.1.1", trp, tyr), ("c.26.1.10", tyr, trp):
        parts = {
            "pos-test": tested,
            "pos-train": trained + homolog * 2,
            "neg-test": his,
            "neg-train": ser,
        }
        members |= {
            f"SCOP167-superfamily/{part}.{task}.fasta": text for part, text in parts.items()
        }
    return members


def write_protvec(path, quoted=True):
    """Random vectors, in either layout that is published."""
    words = [*map("".join, product("ACDEFGHIKLMNPQRSTVWY", repeat=3)), "<unk>"]
    vectors = dict(
        zip(words, np.random.default_rng(0).normal(size=(len(words), 8)).round(3), strict=True)
    )
    lines = ["\t".join([word, *map(str, vector)]) for word, vector in vectors.items()]
    header = "\t".join(["words", *(f"d{k}" for k in range(8))])
    path.write_text("\n".join([f'"{line}"' for line in lines] if quoted else [header, *lines]))
    return vectors


def write_prosite(path, sequences):
    rows = (
        f">P{n}_X|Q{n}/1-40: X|PS00001/9\n{s[:20]}..{s[20:40].lower()}\n"
        for n, s in enumerate(sequences)
    )
    return write_tar(path, {"prosite_alignments/PS00001.msa": "".join(rows)})
