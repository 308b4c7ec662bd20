"""A report as a Word file, with real headings, captions and tables for the author to edit."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import docx
import numpy as np
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from outlive_workers.exports.report.blocks import Block, Grid, Heading, Items, Paragraph, Picture
from outlive_workers.figures.layout import lettering
from outlive_workers.wording import printable

# Of the text on an A4 page, in inches; the height leaves room for a caption.
_WIDTH, _HEIGHT = 6.69, 8.8
_TABLE_FONT = 8.5
# In points: the font's size, and the space before and after a paragraph.
_STYLES = {
    "Normal": (10, 0, 6),
    "Title": (20, 0, 15),
    "Heading 1": (14, 24, 4),
    "Heading 2": (12, 10, 4),
    "Heading 3": (10.5, 10, 2),
    "Caption": (9, 8, 6),
    "Note": (8.5, 3, 4),
    "Table Text": (_TABLE_FONT, 1.5, 1.5),
}
_MOST_ROWS_KEPT_TOGETHER = 15
_SHADE = {"val": "clear", "color": "auto", "fill": "FDF3E7"}
_RULE = {"val": "single", "sz": "6", "color": "000000"}


def render(title: str, blocks: Sequence[Block]) -> bytes:
    document = _blank(title)
    for block in blocks:
        match block:
            case Heading():
                document.add_heading(printable(block.text), block.level)
            case Paragraph():
                style = {"plain": "Normal", "small": "Note", "warning": "Warning"}[block.tone]
                _paragraph(document, block.lead, block.text, style)
            case Items():
                for text in block.texts:
                    _paragraph(document, "", text, "List Number" if block.numbered else "List Bullet")
            case Picture():
                _picture(document, block)
            case Grid():
                _table(document, block)
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _element(tag: str, attributes: dict[str, str] | None = None) -> Any:
    """For the few settings that python-docx has no name for."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in (attributes or {}).items()})


def _blank(title: str) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = printable(title), "", "Made with Outlive"
    properties.created = properties.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_element("fldSimple", {"instr": "PAGE"}))

    styles: Any = document.styles
    for name in ("Note", "Warning", "Table Text"):
        styles.add_style(name, 1).base_style = styles["Normal"]
    styles["Warning"].element.get_or_add_pPr().append(_element("shd", _SHADE))
    for name, (size, before, after) in _STYLES.items():
        font, spacing = styles[name].font, styles[name].paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        styles[name].element.get_or_add_rPr()._remove_rFonts()  # or the theme's fonts would win
        font.name, font.size, font.color.rgb = "Arial", Pt(size), RGBColor(0, 0, 0)
    styles["Caption"].font.bold = False
    styles["Table Text"].paragraph_format.line_spacing = 1
    return document


def _paragraph(document: Document, lead: str, text: str, style: str) -> WordParagraph:
    paragraph = document.add_paragraph(style=style)
    if lead:
        paragraph.add_run(f"{printable(lead)} ").bold = True
    paragraph.add_run(printable(text))
    return paragraph


def _picture(document: Document, picture: Picture) -> None:
    width, height = picture.inches
    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph.paragraph_format.keep_with_next = True
    paragraph.paragraph_format.space_before, paragraph.paragraph_format.space_after = Pt(8), Pt(0)
    paragraph.add_run().add_picture(
        io.BytesIO(picture.png), Inches(width * min(1, _WIDTH / width, _HEIGHT / height))
    )
    _paragraph(document, picture.lead, picture.caption, "Caption")


def _column_widths(grid: Grid) -> list[float]:
    """Each column gets room for its longest word; what is left goes to those with longer texts."""
    least, most = np.zeros((2, len(grid.headings)))
    for k, texts in enumerate(zip(grid.headings, *grid.rows, strict=True)):
        words = [word[:24] for text in texts for word in text.split()]
        least[k] = (
            max((lettering.width(word, _TABLE_FONT, bold=True) for word in words), default=0) / 72 + 0.17
        )
        most[k] = max(
            least[k], max(lettering.width(text[:70], _TABLE_FONT, bold=True) for text in texts) / 72 + 0.17
        )
    spare = np.clip((_WIDTH - least.sum()) / max((most - least).sum(), 1e-9), 0, 1)
    widths = least + spare * (most - least)
    return list(widths * _WIDTH / widths.sum())


def _table(document: Document, grid: Grid) -> None:
    _paragraph(document, grid.lead, grid.title, "Caption").paragraph_format.keep_with_next = True
    table = document.add_table(0, len(grid.headings))
    table.autofit = False
    for column, width in zip(table.columns, _column_widths(grid), strict=True):
        column.width = Inches(width)
    for k, texts in enumerate([grid.headings, *grid.rows], -1):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend(_element(tag) for tag in ["cantSplit", *["tblHeader"] * (k < 0)])
        rules = ["top", "bottom"] if k < 0 else ["bottom"] * (k == len(grid.rows) - 1)
        for cell, text, numeric in zip(row.cells, texts, grid.numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = "TableText"  # by its id: a look-up by name in every cell is slow
            run = paragraph.add_run(printable(text))
            if numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if k < 0:
                run.bold = True
            if k < 0 or k + 1 < len(grid.rows) <= _MOST_ROWS_KEPT_TOGETHER:
                paragraph.paragraph_format.keep_with_next = True
            if rules:
                cell._tc.get_or_add_tcPr().append(borders := _element("tcBorders"))
                borders.extend(_element(side, _RULE) for side in rules)
            if k in grid.marked:
                cell._tc.get_or_add_tcPr().append(_element("shd", _SHADE))
    _paragraph(document, "", grid.footnote, "Note")
