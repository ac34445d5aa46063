from pathlib import Path

from balancer_gui.api import Context, FileFormat, LabelledTable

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
        import pyreadstat

        cells, about = read_cells(pyreadstat.read_sas7bdat, path, "SAS", context)
        beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        if catalogue := next(filter(Path.is_file, beside), None):
            try:
                sets = pyreadstat.read_sas7bcat(catalogue, output_format="dict")[1].value_labels
            except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
                context.warn(f"The value labels in '{catalogue.name}' cannot be read, so codes are shown.")
                sets = {}
            used = about.variable_to_label.items()
            about.variable_value_labels = {name: sets[key] for name, key in used if key in sets}
        return labelled_table(cells, about, "sas_format")
