"""Makes small wheels of plugins and libraries."""

import base64
import hashlib
import zipfile

METHOD = """
from balancer_gui.api import *
IMPORTS

class Shift(ColumnNormaliser):
    id = "ID"
    title = "Shift"
    zeroes_constants = False

    def fit_column(self, values, labels, context):
        return State()

    def transform_column(self, values, state, context):
        return values + AMOUNT

@hookimpl
def balancer_normalisers():
    return [Shift]
"""


def method(amount="1", imports="", method_id="shift"):
    return METHOD.replace("AMOUNT", str(amount)).replace("IMPORTS", imports).replace("ID", method_id)


def wheel(folder, name, version, files, requires=(), plugin=None, tag="py3-none-any", extra=""):
    record = f"{name}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Summary: Adds <b>one</b>."]
    lines += ["Author-email: A team <team@example.org>", *(f"Requires-Dist: {need}" for need in requires)]
    files = {
        **files,
        f"{record}/METADATA": "\n".join([*lines, extra]),
        f"{record}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    if plugin:
        files[f"{record}/entry_points.txt"] = f"[balancer_gui]\n{plugin} = {name}\n"
    path = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        listed = []
        for file, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            archive.writestr(file, data)
            listed.append(f"{file},sha256={digest},{len(data)}")
        archive.writestr(f"{record}/RECORD", "\n".join([*listed, f"{record}/RECORD,,"]))
    return path


def plugin_wheel(folder, version="1.0", amount=1, requires=(), name="shifts", imports="", **more):
    """The plugin has the package's name, and its method that name without the last letter."""
    files = {f"{name}/__init__.py": method(amount, imports, name[:-1]), **more.pop("files", {})}
    return wheel(folder, name, version, files, requires, **{"plugin": name} | more)


def library_wheel(folder, version="1.0", size=10, name="sizes", **more):
    return wheel(folder, name, version, {f"{name}.py": f"SIZE = {size}", **more.pop("files", {})}, **more)
