"""Compiles LaTeX as an author would, and reads the result with Poppler."""

import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(
    not all(map(shutil.which, ["pdflatex", "bibtex", "pdffonts"])), reason="TeX Live and Poppler are not installed"
)

# The ACL's page: 11 points, and two columns of 7.7 cm.
NARROW_PAGE = r"""\documentclass[11pt,twocolumn,a4paper]{article}
\usepackage{booktabs}
\setlength{\textwidth}{16cm}\setlength{\columnsep}{0.6cm}\setlength{\textheight}{24.7cm}\setlength{\topmargin}{-1.5cm}
\setlength{\oddsidemargin}{0cm}
"""


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def compile_document(folder, name, *, with_bibtex=False):
    """Gives the text of the PDF. Nothing may stick out of its column or page, lack a letter, or be undefined."""
    pdflatex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
    run(folder, *pdflatex)
    if with_bibtex:
        assert "Warning" not in run(folder, "bibtex", name)
        run(folder, *pdflatex)
        run(folder, *pdflatex)
    log = (folder / f"{name}.log").read_text(errors="replace")
    for complaint in ("Overfull", "Float too large", "Missing character", "undefined", "multiply defined"):
        assert complaint not in log, log[log.index(complaint) :][:400]
    return " ".join(run(folder, "pdftotext", "-raw", f"{name}.pdf", "-").split())


def compile_table(folder, latex):
    """With booktabs alone, on the narrowest page that the table says it fits."""
    (folder / "alone.tex").write_text(f"{NARROW_PAGE}\\begin{{document}}\nText.\n{latex}\\end{{document}}\n", "utf-8")
    return compile_document(folder, "alone")


def check_paper(folder):
    """Compiles all that was written for a paper. Gives the text of its preview, and of its figure."""
    compile_table(folder, (folder / "table.tex").read_text("utf-8"))
    return compile_document(folder, "preview", with_bibtex=True), check_figure(folder / "figure.pdf")


def check_figure(path):
    """Gives its text. Every font must be embedded TrueType."""
    fonts = run(path.parent, "pdffonts", path.name).splitlines()[2:]
    assert fonts
    for font in fonts:
        assert "TrueType" in font
        assert font.split()[-5] == "yes"
    return run(path.parent, "pdftotext", path.name, "-")
