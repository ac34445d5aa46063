"""Reads SAS data sets (.sas7bdat), with the value labels from a catalogue file beside them."""

from pathlib import Path
from typing import Any

from balancer_gui.api import Context, FileFormat, LabelledTable, Message

from ..readstat_process import ReadstatFailed, call
from .dates import SAS_DATES
from .extended_missing import labelled_table
from .reading import LOSSLESS_ENCODING, read_cells, with_dates


class Sas(FileFormat):
    """SAS data sets. Value labels are read from a catalogue file in the same folder, if there is one."""

    id = "sas"
    title = "SAS"
    rank = 3
    extensions = ("sas7bdat",)
    signatures = (bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011"),)

    def read(self, path: Path, context: Context) -> LabelledTable:
        undecoded = bool(context.encoding)
        cells, header = read_cells("read_sas7bdat", path, "SAS", context, undecoded=undecoded)
        beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        if catalogue := next(filter(Path.is_file, beside), None):
            sets = _label_sets(catalogue, context)
            set_names = header.variable_to_label.items()
            header.variable_value_labels = {name: sets[key] for name, key in set_names if key in sets}
        data = labelled_table(cells, header, "sas_format", undecoded=undecoded)
        return with_dates(data, SAS_DATES, "sas_format", context)


def _label_sets(catalogue: Path, context: Context) -> dict[str, Any]:
    encoding = LOSSLESS_ENCODING if context.encoding else None
    try:
        _, header = call(
            "read_sas7bcat", context.progress, catalogue, output_format="dict", encoding=encoding
        )
    except ReadstatFailed:
        context.warn(
            Message(
                "The value labels in '{name}' cannot be read, so the codes are shown instead.",
                name=catalogue.name,
            )
        )
        return {}
    return dict(header.value_labels)
