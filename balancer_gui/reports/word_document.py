"""Writes a report as a Word document, with APA-style tables and captions that Word renumbers."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from io import BytesIO
from typing import Any
from unicodedata import east_asian_width
from xml.sax.saxutils import escape, quoteattr

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.section import Section
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from ..numerics.progress import SILENT, Progress
from . import page_layout as layout
from .content import Caption, Figure, Heading, Items, Paragraph, ReportContent
from .page_layout import FittedTable, TablePart

_W = nsdecls("w")
_RULE = 'w:val="single" w:sz="6" w:space="0" w:color="000000"'
_HEADER_CELL = f'<w:tcBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tcBorders><w:vAlign w:val="bottom"/>'
_MERGE_START = '<w:vMerge w:val="restart"/>'
_MERGED_WITH_ABOVE = "<w:vMerge/>"
_PARAGRAPH_STYLES = {
    "body": "Normal",
    "warning": "Warning",
    "reference": "Bibliography",
    "note": "Table Note",
}
_REGIONS = {"en": "en-GB", "tr": "tr-TR"}
_LONGEST_UNSPLIT_ROW = 400
"""Word cuts off a row that is taller than the page and may not be split, so one with more letters may be."""


def word_document(content: ReportContent, progress: Progress = SILENT) -> bytes:
    runs = layout.page_runs(content, cache(_estimated_width), progress.part(0, 0.1))
    writer = _WordWriter(content)
    total = sum(_work_of(block) for run in runs for block in run.blocks)
    done = 0
    for number, run in enumerate(runs):
        if number:
            writer.start_section(run.landscape)
        for block in run.blocks:
            own = progress.part(0.1, 0.9).part(done / total, (done + _work_of(block)) / total)
            own(0)
            writer.add(block, own)
            done += _work_of(block)
    progress(0.9)
    return writer.saved()


def _work_of(block: layout.PlacedBlock) -> int:
    return len(block.table.rows) if isinstance(block, FittedTable) else 1


def _estimated_width(text: str) -> float:
    """Estimate the width in Times New Roman. It errs on the wide side, since Word would break a number."""
    return 1.03 * sum(map(_letter_width, text))


@cache
def _letter_width(letter: str) -> float:
    if letter in " .,":
        return 0.25
    if letter in "()-:;'fijlrt":
        return 0.34
    if letter in "mw%&":
        return 0.84
    if letter in "MW@…—" or east_asian_width(letter) in "WF":
        return 1
    if letter.isupper():
        return 0.73
    return 0.5 if letter.isascii() and letter.isalnum() else 0.6


class _WordWriter:
    def __init__(self, content: ReportContent) -> None:
        self._document = docx.Document()
        self._style_ids: dict[str, str] = {}
        self._set_properties(content)
        self._define_styles(content.language)
        section = self._document.sections[0]
        _set_page(section, landscape=False)
        footer = section.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        _add_field(footer, "PAGE", "1")
        self._paragraph("Title", content.title)

    def start_section(self, landscape: bool) -> None:
        _set_page(self._document.add_section(), landscape)
        # The break is in a paragraph of its own, which must not spill onto an empty page.
        self._document.paragraphs[-1].style = "Table Gap"

    def add(self, block: layout.PlacedBlock, progress: Progress) -> None:
        match block:
            case Heading():
                self._paragraph(f"Heading {block.level}", block.text)
            case Paragraph():
                self._prose(block)
            case Items():
                for item in block.items:
                    self._prose(item, "List Number" if block.numbered else "List Bullet")
            case Figure():
                self._figure(block)
            case FittedTable():
                self._table(block, progress)

    def saved(self) -> bytes:
        file = BytesIO()
        self._document.save(file)
        return file.getvalue()

    def _set_properties(self, content: ReportContent) -> None:
        """Replace what python-docx's template says about its own origin."""
        properties = self._document.core_properties
        properties.title = content.title[:255]
        properties.language = _language_tag(content.language)
        properties.author = ""
        properties.last_modified_by = ""
        properties.comments = ""
        properties.created = properties.modified = datetime.now(UTC)
        relationships = self._document.part.package.rels
        for key, relationship in list(relationships.items()):
            if relationship.reltype in (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES):
                del relationships[key]
        # Word opens a document of an older version in its compatibility mode.
        for setting in self._document.settings.element.xpath(
            "//w:compatSetting[@w:name='compatibilityMode']"
        ):
            setting.set(qn("w:val"), "15")

    def _define_styles(self, language: str) -> None:
        for default in self._document.styles.element.xpath("w:docDefaults//w:lang"):
            default.set(qn("w:val"), _language_tag(language))
        self._define("Normal", layout.BODY_SIZE, after=6).paragraph_format.line_spacing = 1.1
        self._define("Title", layout.TITLE_SIZE, after=8, bold=True)
        for level, size in layout.HEADING_SIZES.items():
            self._define(f"Heading {level}", size, before=size + 2, after=6, bold=True, keep=True)
        for name in ("List Number", "List Bullet"):
            self._define(name, layout.BODY_SIZE, after=4)
        self._define("Caption", layout.BODY_SIZE, before=14, after=2, bold=True, keep=True)
        self._define("Caption Title", layout.BODY_SIZE, after=5, keep=True).font.italic = True
        self._define("Figure", layout.BODY_SIZE).paragraph_format.line_spacing = 1
        self._define("Table Note", layout.NOTE_SIZE, before=4, after=10).paragraph_format.keep_together = True
        self._define("Table Gap", 4, after=4)
        self._define("Footer", layout.NOTE_SIZE)
        for size in layout.TABLE_SIZES:
            self._define(f"Table Text {size}", size, before=1, after=1).paragraph_format.line_spacing = 1
        references = self._define("Bibliography", layout.BODY_SIZE, after=4, built_in=True).paragraph_format
        references.left_indent = Pt(36)
        references.first_line_indent = Pt(-36)
        warning = self._define("Warning", layout.BODY_SIZE, after=6)
        shading = parse_xml(f'<w:shd {_W} w:val="clear" w:color="auto" w:fill="FDF3DC"/>')
        warning.element.pPr.find(qn("w:spacing")).addprevious(shading)

    def _define(
        self,
        name: str,
        size: int,
        *,
        before: int = 0,
        after: int = 0,
        bold: bool = False,
        keep: bool = False,
        built_in: bool = False,
    ) -> Any:
        """Add a paragraph style, or make one of the template's plain and black."""
        styles = self._document.styles
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, built_in).base_style = styles["Normal"]
        style = styles[name]
        for unwanted in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            unwanted.getparent().remove(unwanted)
        if name == "Normal":  # The others inherit it, and so follow the document that they are pasted into.
            style.font.name = layout.FONT
        style.font.size = Pt(size)
        style.font.bold = bold or None
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.paragraph_format.space_before = Pt(before)
        style.paragraph_format.space_after = Pt(after)
        style.paragraph_format.keep_with_next = keep or None
        self._style_ids[name] = style.style_id
        return style

    def _paragraph(self, style: str, text: str = "") -> WordParagraph:
        paragraph = self._document.add_paragraph(text)
        paragraph._p.style = self._style_ids[style]  # Finding a style by its name is slow.
        return paragraph

    def _prose(self, prose: Paragraph, style: str = "") -> None:
        paragraph = self._paragraph(style or _PARAGRAPH_STYLES[prose.style])
        if prose.lead:
            lead = paragraph.add_run(f"{prose.lead} ")
            if prose.style == "note":
                lead.italic = True
            else:
                lead.bold = True
        paragraph.add_run(prose.text)

    def _caption(self, caption: Caption) -> None:
        """Word counts the captions of one word, so these join those of a document in the same language."""
        before, number, after = caption.label.partition(str(caption.number))
        paragraph = self._paragraph("Caption", before)
        sequence = re.sub(r"\W", "", before + after)
        _add_field(paragraph, rf"SEQ {sequence} \* ARABIC", number)
        paragraph.add_run(after)
        self._paragraph("Caption Title", caption.title)

    def _figure(self, figure: Figure) -> None:
        self._caption(figure.caption)
        paragraph = self._paragraph("Figure")
        paragraph.paragraph_format.keep_with_next = bool(figure.note)
        width, height = layout.figure_size(figure)
        picture = paragraph.add_run().add_picture(BytesIO(figure.png), Pt(width), Pt(height))
        picture._inline.docPr.set("descr", figure.description)
        if figure.note:
            self._prose(figure.note)

    def _table(self, fitted: FittedTable, progress: Progress) -> None:
        self._caption(fitted.table.caption)
        count = len(fitted.parts)
        for number, part in enumerate(fitted.parts):
            self._table_part(fitted, part, progress.part(number / count, (number + 1) / count))
            if fitted.table.note and number == count - 1:
                self._prose(fitted.table.note)
            else:
                self._paragraph("Table Gap")

    def _table_part(self, fitted: FittedTable, part: TablePart, progress: Progress) -> None:
        """Write the rows as XML, since python-docx walks the whole table to reach each cell."""
        table = fitted.table
        widths = [round(20 * width) for width in part.widths]
        style = self._style_ids[f"Table Text {fitted.font_size}"]
        element = parse_xml(_empty_table(widths, table.caption.title))
        self._document.element.body.sectPr.addprevious(element)

        def add_row(texts: Sequence[str], *, keep: bool, is_header: bool = False, merge: str = "") -> None:
            rules = _HEADER_CELL if is_header else ""
            cells = (
                _cell(texts[at], width, style, rules if at else merge + rules, table.numeric[at], keep)
                for at, width in zip(part.columns, widths, strict=True)
            )
            may_split = sum(map(len, texts)) > _LONGEST_UNSPLIT_ROW
            element.append(parse_xml(_row(cells, may_split=may_split, is_header=is_header)))

        merges = {
            at: _MERGED_WITH_ABOVE if at > span.start else _MERGE_START
            for span in table.spans
            if len(span) > 1
            for at in span
        }
        add_row(table.header, keep=True, is_header=True)
        for group in layout.row_groups(table):
            progress(group.start / len(table.rows))
            has_note = bool(table.note) and group.stop == len(table.rows) and part is fitted.parts[-1]
            for at in group:
                add_row(table.rows[at], keep=has_note or at != group[-1], merge=merges.get(at, ""))


def _empty_table(widths: Sequence[int], title: str) -> str:
    padding = f'w:w="{round(20 * layout.CELL_PADDING)}" w:type="dxa"'
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders><w:tblLayout w:type="fixed"/>'
        f"<w:tblCellMar><w:left {padding}/><w:right {padding}/></w:tblCellMar>"
        f"<w:tblCaption w:val={quoteattr(title[:255])}/></w:tblPr><w:tblGrid>{grid}</w:tblGrid></w:tbl>"
    )


def _row(cells: Iterable[str], *, may_split: bool, is_header: bool) -> str:
    properties = ("" if may_split else "<w:cantSplit/>") + ("<w:tblHeader/>" if is_header else "")
    return f"<w:tr {_W}><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(text: str, width: int, style: str, cell_properties: str, right: bool, keep: bool) -> str:
    properties = ("<w:keepNext/>" if keep else "") + ('<w:jc w:val="right"/>' if right else "")
    space = ' xml:space="preserve"' if text != text.strip() else ""
    run = f"<w:r><w:t{space}>{escape(text)}</w:t></w:r>" if text else ""
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{cell_properties}</w:tcPr>'
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{run}</w:p></w:tc>'
    )


def _add_field(paragraph: WordParagraph, instruction: str, shown: str) -> None:
    for part in (
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
        f"<w:t>{shown}</w:t>",
        '<w:fldChar w:fldCharType="end"/>',
    ):
        paragraph._p.append(parse_xml(f"<w:r {_W}>{part}</w:r>"))


def _set_page(section: Section, landscape: bool) -> None:
    section.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
    section.page_width, section.page_height = map(Pt, layout.page_size(landscape))
    margin = Pt(layout.MARGIN)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = margin


def _language_tag(language: str) -> str:
    return _REGIONS.get(language, language.replace("_", "-"))
