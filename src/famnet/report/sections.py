"""The workflow's report."""

from pathlib import Path

from famnet.report import analyses
from famnet.report.counts import counts
from famnet.report.deepfam_paper import deepfam_paper, other_data
from famnet.report.headline import findings
from famnet.report.losses import losses
from famnet.report.motif_page import motifs
from famnet.report.overview import overview
from famnet.report.pages import render, save_figures
from famnet.report.provenance import provenance
from famnet.report.remote_homology import remote_homology
from famnet.report.results import Results

SECTIONS = {
    "Methods compared": overview,
    "As in the DeepFam paper": deepfam_paper,
    "Levels, network size and run time": other_data,
    "Remote homology": remote_homology,
    "Data": counts,
    "Where methods fail": analyses.strata,
    "Unknown families": analyses.outsiders,
    "Confidence": analyses.calibration,
    "Confused families": analyses.confusions,
    "Families": analyses.families,
    "Training loss": losses,
    "Motifs": motifs,
    "Provenance": provenance,
}


def write_report(results: Results, page: Path, figures: Path) -> None:
    """A section with no data is left out."""
    sections = {name: blocks for name, make in SECTIONS.items() if (blocks := list(make(results)))}
    save_figures([block for blocks in sections.values() for block in blocks], figures)
    text = render(
        "report.html", title="famnet report", findings=findings(results), sections=sections
    )
    page.write_text(text, "utf-8")
