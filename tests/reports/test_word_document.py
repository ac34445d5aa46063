"""The Word report has real tables and captions, keeps names as text, and fits its tables on the page."""

import zipfile
from io import BytesIO

import docx
import pytest
from docx.enum.section import WD_ORIENT

from balancer_gui.messages import number_text
from balancer_gui.numerics.progress import Cancelled, Progress
from balancer_gui.reports.content import ContentBuilder, ReportContent
from balancer_gui.reports.word_document import word_document
from tests.support import blobs

NAMES = ["<b>x</b>", "=1+1", "a\x01b & {c}"]


def content_with_table(columns, rows=3):
    builder = ContentBuilder()
    builder.heading("Results", level=1)
    header = ["Name", *(f"c{number}" for number in range(columns))]
    body = [[f"r{row}", *(number_text(-1e6 - at, ",.2f") for at in range(columns))] for row in range(rows)]
    builder.table("Figures", [header, *body], "A note.")
    builder.paragraph("The end.")
    return ReportContent("Report", "tr", tuple(builder.blocks))


def test_the_command_writes_a_document_for_a_thesis(balancer, tmp_path, qapp):
    frame = blobs([60, 20], columns=3)
    frame.columns = [*NAMES, "label"]
    frame.to_parquet(tmp_path / "t.parquet")
    path = tmp_path / "r.docx"
    balancer("run", tmp_path / "t.parquet", "-o", tmp_path / "o.csv", "--step", "smote", "--report", path)
    document = docx.Document(path)

    def styled(name):
        return [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == name]

    sections = ["Summary", "Methods", "Row flow", "Descriptive statistics", "Figures", "Appendix"]
    assert styled("Heading 1") == sections
    for word, count in (("Table", len(document.tables)), ("Figure", len(document.inline_shapes))):
        labels = [text for text in styled("Caption") if text.startswith(word)]
        assert labels == [f"{word} {number + 1}" for number in range(count)] != []
        assert len(document.element.xpath(f"//w:instrText[contains(., 'SEQ {word}')]")) == count
    assert len(document.element.xpath("//wp:docPr[@descr != '']")) == len(document.inline_shapes)
    statistics = [[cell.text for cell in row.cells] for row in document.tables[1].rows]
    first = dict(zip(statistics[0], statistics[1], strict=True))
    own = frame.loc[frame["label"] == first["Class"], NAMES[0]]
    assert float(first["Mean"].replace("−", "-")) == pytest.approx(own.mean(), abs=0.005)
    assert {row[0] for row in statistics[1:]} == {"<b>x</b>", "=1+1", r"a\x01b & {c}"}
    with zipfile.ZipFile(path) as parts:
        assert not any(b"python-docx" in parts.read(name) for name in parts.namelist())


@pytest.mark.parametrize(
    ("columns", "is_turned", "is_split"), [(4, False, False), (11, True, False), (40, True, True)]
)
def test_a_wide_table_is_turned_or_split_and_loses_nothing(columns, is_turned, is_split):
    document = docx.Document(BytesIO(word_document(content_with_table(columns))))
    (section,) = [
        one for one in document.sections if any(hasattr(part, "rows") for part in one.iter_inner_content())
    ]
    assert (section.orientation == WD_ORIENT.LANDSCAPE) == is_turned
    assert sorted([round(section.page_width.mm), round(section.page_height.mm)]) == [210, 297]
    assert (len(document.tables) > 1) == is_split
    figures = []
    for table in document.tables:
        assert sum(column.width for column in table.columns) / 12700 < section.page_width.pt - 140
        name, *cells = table.rows[1].cells
        assert name.text == "r0"
        figures += [cell.text for cell in cells]
        # In Times New Roman, the figure is 5.814 times as wide as the font is high.
        assert all(cell.width.pt - 7 > 5.814 * cell.paragraphs[0].style.font.size.pt for cell in cells)
    assert figures == [f"−{1e6 + at:,.2f}" for at in range(columns)]
    assert len(document.element.xpath("//w:tblHeader")) == len(document.tables)
    assert document.styles.element.xpath("w:docDefaults//w:lang/@w:val") == ["tr-TR"]


def test_it_can_be_cancelled_inside_a_table():
    shares = []

    def report(share, _label):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        word_document(content_with_table(3, rows=100), Progress(report))
    assert shares[-1] < 0.55
