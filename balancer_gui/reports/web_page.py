"""Writes a report as one self-contained web page, by filling the template `report.html`."""

import base64
from collections.abc import Iterator
from importlib.resources import files

from ..numerics.progress import SILENT, Progress
from .content import Block, ReportContent


def web_page(content: ReportContent, progress: Progress = SILENT) -> str:
    import jinja2  # Slow to import, and seldom needed.

    template = (files("balancer_resources") / "report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()

    def each_block() -> Iterator[tuple[str, Block]]:
        for number, block in enumerate(content.blocks):
            progress(number / len(content.blocks))
            yield type(block).__name__, block

    return environment.from_string(template).render(content=content, blocks=each_block())
