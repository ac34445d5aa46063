"""The PDF keeps all of a report's text within its margins."""

import html
import re
import shutil
import subprocess

import pytest

from balancer_gui.reports.content import ContentBuilder, ReportContent
from balancer_gui.ui.report_pdf import pdf_document


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
def test_wide_long_and_tall_tables_lose_nothing(qapp, tmp_path):
    builder = ContentBuilder()
    numbers = [[f"{row},{column:03}.25" for column in range(30)] for row in range(1, 51)]
    builder.table("Wide", [["<b>x</b>", *map(str, range(30))], *(["=1+1", *row] for row in numbers)])
    tall = [f"w{number}" for number in range(2000)]
    builder.table("Tall", [["a\x01b", "Text"], ["Z" * 300, " ".join(tall)]])
    (tmp_path / "r.pdf").write_bytes(pdf_document(ReportContent("Report", "en", tuple(builder.blocks))))
    listing = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "r.pdf", "-"], encoding="utf-8")
    words = []
    for page in listing.split("<page ")[1:]:
        width = float(page.split('"')[1])
        for right, word in re.findall(r'xMax="(.*?)".*?>(.*?)</word>', page):
            assert float(right) < width - 69
            words.append(html.unescape(word))
    assert {"<b>x</b>", "=1+1", r"a\x01b", *tall, *(cell for row in numbers for cell in row)} <= set(words)
    assert "".join(words).count("Z") == 300
