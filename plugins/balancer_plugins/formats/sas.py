from pathlib import Path

from balancer_gui.api import Context, FileFormat, LabelledTable

from ..readstat_process import ReadstatFailed, call
from .lettered_gaps import labelled_table
from .stat_reading import read_cells


class Sas(FileFormat):
    """SAS data sets. Value labels are taken from a catalogue beside the file, if there is one."""

    id = "sas"
    title = "SAS"
    rank = 3
    extensions = ("sas7bdat",)
    signatures = (bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011"),)

    def read(self, path: Path, context: Context) -> LabelledTable:
        cells, about = read_cells("read_sas7bdat", path, "SAS", context)
        beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        if catalogue := next(filter(Path.is_file, beside), None):
            try:
                sets = call("read_sas7bcat", context.progress, catalogue, output_format="dict")[
                    1
                ].value_labels
            except ReadstatFailed:
                context.warn(f"The value labels in '{catalogue.name}' cannot be read, so codes are shown.")
                sets = {}
            used = about.variable_to_label.items()
            about.variable_value_labels = {name: sets[key] for name, key in used if key in sets}
        return labelled_table(cells, about, "sas_format")
