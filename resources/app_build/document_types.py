"""The files that the system offers to open with Balancer."""

from balancer_gui.engine.plugins.discovery import discover
from balancer_gui.tables.formats import readable

_SELDOM_TABLES = ("txt", "gz", "dat", "data", "html", "htm", "xml", "db")


def table_endings() -> list[str]:
    return [one for one in readable(discover(built_ins_only=True).formats) if one not in _SELDOM_TABLES]


def for_finder() -> list[dict[str, object]]:
    """As an alternative only, so that a double click still opens the spreadsheet program."""
    return [
        {
            "CFBundleTypeName": name,
            "CFBundleTypeExtensions": endings,
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
        }
        for name, endings in (("Table", table_endings()), ("Balancer recipe", ["json"]))
    ]
