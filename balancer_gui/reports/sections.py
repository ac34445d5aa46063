"""Names the sections of a report that the analyst can choose."""

from collections.abc import Collection

from ..messages import Message, Refusal, ShortList

SECTION_TITLES = {
    "summary": Message("Summary"),
    "methods": Message("Methods"),
    "rows": Message("Row flow"),
    "descriptives": Message("Descriptive statistics"),
    "figures": Message("Figures"),
    "models": Message("Model results"),
    "appendix": Message("Appendix"),
}
"""They are in the report's order. The command line and the settings use the keys."""
SECTIONS = tuple(SECTION_TITLES)
FIGURE_GROUPS = {
    "figures": ("rows", "column", "boxes", "rates", "correlations"),
    "models": ("differences", "curves", "calibration"),
}


def sections_from(text: str) -> tuple[str, ...]:
    """Read the names of sections, with commas between them."""
    names = tuple(name.strip() for name in text.split(","))
    for name in names:
        if name not in SECTIONS:
            raise Refusal.of(
                "unknown_report_section",
                "The report has no section {name!q}. Choose from {sections}, with commas between them.",
                name=name,
                sections=ShortList(SECTIONS, len(SECTIONS)),
            )
    return names


def figure_groups(sections: Collection[str]) -> list[str]:
    """Return the groups of figures that must be drawn for these sections."""
    return [group for name in sections for group in FIGURE_GROUPS.get(name, ())]
