"""Opening a page in Chromium."""

import html
import os
import re
import shutil
import subprocess
import tempfile

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync --enable-logging=stderr --dump-dom"


def visit(path):
    """The page's text, having checked that it loads nothing and logs nothing.

    The page's security policy makes any attempt to fetch something an error in the console.
    Without Chromium, the file stands in for what the browser makes of it.
    """
    page = path.read_text()
    assert "default-src 'none'" in page
    assert not re.search(r"""(src|href)=["'](?!data:|#)|url\(|@import""", page)
    if program := shutil.which("chromium") or shutil.which("chromium-browser"):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
            command = [program, *FLAGS.split(), f"--user-data-dir={profile}", path.as_uri()]
            command += ["--no-sandbox"] * (os.geteuid() == 0)
            done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
        assert "CONSOLE" not in done.stderr
        page = done.stdout
    page = re.sub(r"(?s)<(script|style)\b.*?</\1>", " ", page)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def after(path, script):
    """The text of a copy of the page, once `script` has acted on it."""
    copy = path.with_name("acted.html")
    copy.write_text(path.read_text().replace("</body>", f"<script>{script}</script></body>"))
    return visit(copy)
