"""The manual's links and examples."""

import re
import shlex

import pytest
import yaml
from conftest import DEMO, ROOT
from snakemake.utils import update_config

from famnet.cli import parser
from famnet.workflow.config import read_config

PAGES = {path: path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("[dr]*/*.md")]}


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.S)
    found = [block for text in PAGES.values() for block in pattern.findall(text)]
    assert found
    return found


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", PAGES[page]):
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert all(
        f"(docs/{path.name})" in PAGES[ROOT / "README.md"] for path in ROOT.glob("docs/*.md")
    )


def test_commands_have_only_options_that_exist():
    for line in "".join(blocks("sh")).splitlines():
        program, *words = shlex.split(line, comments=True) or [""]
        if program == "famnet" and words[0] != "workflow":
            assert parser().parse_args(words).run


def test_settings_are_accepted(monkeypatch):
    monkeypatch.setattr("famnet.methods.base.find_diamond", str)
    monkeypatch.setattr("famnet.workflow.config.find_diamond", str)
    for block in blocks("yaml"):
        config = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
        update_config(config, yaml.safe_load(block))
        assert read_config(config).evaluations()


def test_the_python_example_runs(model_folder, tmp_path, monkeypatch, capsys):
    (models := tmp_path / "results/models/demo/famnet").mkdir(parents=True)
    (models / "final").symlink_to(model_folder())
    (tmp_path / "demo").symlink_to(DEMO)
    monkeypatch.chdir(tmp_path)
    (example,) = blocks("python")
    exec(example, {})
    assert re.search(r"TrpRS +3", capsys.readouterr().out)
