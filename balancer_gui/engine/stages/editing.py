"""Adds, replaces, renames and drops a stage's columns as a preparer plugin asks, and updates the classes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...api.array_checks import MalformedResult
from ...api.preparer import Edit, NewColumn, layout_of
from ...batches.batch import NUMERIC_KINDS
from ...messages import Message, Refusal
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Ints
from ...numerics.levels import Levels
from ...tables import limits
from ...tables.columns.codebook import NO_CODEBOOK
from .block import Block
from .cell_values import with_numeric_features
from .schema import BaseCells, Classes, StageColumn
from .stage import Part, Stage

_NewValues = dict[str, dict[Part, pa.Array]]


def apply_edits(stage: Stage, edits: Mapping[Part, Edit], by: str, made_from: Hashable) -> Stage:
    """Carry out the edits of the real block and of every other block that has rows.

    `by` identifies the method, and `made_from` the units of its inputs. They give the new columns' units.
    """
    edit = edits["real"]
    if any(layout_of(other) != layout_of(edit) for other in edits.values()):
        raise MalformedResult("the columns that it makes depend on the rows that it is given")
    stage = with_numeric_features(stage, [new.name for new in edit.add if new.keeps_units])
    places = _positions_by_id(stage, list(edits))
    values: _NewValues = {}
    made = []
    for at, new in enumerate(edit.add):
        values[new.name] = {part: edits[part].add[at].values for part in edits}
        if new.keeps_units:
            made.append(stage.columns[new.name].edited(by, keeps_units=True))
        else:
            cells = _new_cells(new, list(values[new.name].values()), places)
            made.append(_new_column(stage, new, cells, (by, made_from)))
    return _with_target(_with_columns(stage, edit, made, values), stage)


def _positions_by_id(stage: Stage, parts: list[Part]) -> Ints | None:
    """Return each id's position when the blocks are laid end to end, or None if that is the id itself."""
    if parts == ["real"] and len(stage.real) == stage.lineage.next_id:
        return None
    ids = np.concatenate([stage.block(part).ids for part in parts])
    places = np.full(stage.lineage.next_id, MISSING_CODE)
    places[ids] = np.arange(len(ids))
    return places


def _new_cells(new: NewColumn, parts: list[pa.Array], places: Ints | None) -> BaseCells:
    assert new.kind is not None
    if all(pa.types.is_dictionary(part.type) for part in parts):
        levels = Levels.from_dictionaries(parts)
        if places is not None:
            levels = Levels(levels.values, np.append(levels.codes, MISSING_CODE).astype(np.int32)[places])
        return BaseCells(arrow.take_or_null(levels.values, levels.codes), new.kind, known_levels=levels)
    parts = [part.dictionary_decode() if pa.types.is_dictionary(part.type) else part for part in parts]
    values = parts[0]
    if places is not None:
        tables = [pa.table({"values": part}) for part in parts]
        values = pa.concat_tables(tables, promote_options="permissive")["values"].combine_chunks()
        values = arrow.take_or_null(values, places)
    if pa.types.is_null(values.type):
        values = values.cast(pa.float64() if new.kind in NUMERIC_KINDS else arrow.TEXT)
    if new.kind == "category" and (codes := arrow.flag_codes(values)) is not None:
        return BaseCells(values, new.kind, known_levels=Levels(pa.array([0, 1], pa.int8()), codes))
    return BaseCells(values, new.kind)


def _new_column(stage: Stage, new: NewColumn, cells: BaseCells, units: Hashable) -> StageColumn:
    old = stage.columns.get(new.name) if new.instead_of == new.name else None
    kind = cells.kind
    role = new.role or "feature"
    if old is not None and new.role is None:
        if old.kind == "text" and arrow.is_text(cells.values):
            kind = "text"  # Tidied IDs and comments are no more a category than they were.
        if old.role == "target" or old.kind not in ("text", "date"):
            role = old.role
    if role == "feature" and kind in ("text", "date"):
        role = "carried"
    encodes = old.encodes if old is not None and kind == old.kind else None
    if new.encodes:
        encodes = new.instead_of
    cells = _with_codebook(cells, old, stage.columns.get(new.instead_of or ""))
    kind = "category" if role == "target" else kind
    return StageColumn(new.name, kind, role, cells, (new.name, units), encodes=encodes)


def _with_codebook(new: BaseCells, old: StageColumn | None, source: StageColumn | None) -> BaseCells:
    """Keep the codes and order of labels that are changed in place. Other values may have a new meaning."""
    if old is None or (codebook := old.base.codebook) is NO_CODEBOOK:
        is_hidden = source and source.base.codebook.metadata.hidden
        return replace(new, codebook=NO_CODEBOOK.but(hidden=True)) if is_hidden else new
    are_text = arrow.is_text(old.base.values) and arrow.is_text(new.values)
    if not (are_text and old.kind == new.kind == "category"):
        return replace(new, codebook=codebook.without_codes())
    gone = set(old.levels.names) - set(new.levels.names)
    categories = tuple(label for label in codebook.metadata.categories if label not in gone)
    return replace(new, codebook=codebook.but(categories=categories))


def _arrange_columns(
    stage: Stage, edit: Edit, made: list[StageColumn]
) -> tuple[dict[str, StageColumn], dict[str, str]]:
    """Return the columns in their order, and a map from the old to the new name of each that stays."""
    replacements: dict[str | None, list[StageColumn]] = defaultdict(list)
    for new, column in zip(edit.add, made, strict=True):
        place = new.name if new.keeps_units else new.instead_of
        replacements[place if place in stage.columns else None].append(column)
    has_new_target = any(column.role == "target" for column in made)
    dropped = set(edit.drop)
    order = []
    kept = {}
    for name, column in stage.columns.items():
        if name in replacements:
            order += replacements[name]
        elif name not in dropped:
            if has_new_target and column.role == "target":
                column = replace(column, role="feature")
            kept[name] = edit.rename.get(name, name)
            order.append(column if kept[name] == name else replace(column, name=kept[name]))
    order += replacements[None]
    if taken := [name for name, count in Counter(column.name for column in order).items() if count > 1]:
        template = Message(
            "The column {names:name|names} {names!q} would be used twice. "
            "Rename or drop the existing {names:column|columns} first."
        )
        raise Refusal.of("name_taken", template, names=taken)
    if not order:
        raise Refusal.of("no_columns_left", "This step would remove all columns. Keep at least one.")
    if len(order) > limits.COLUMNS or len(order) * len(stage) > limits.RESULT_CELLS:
        template = Message(
            "This step would give {columns:# column|# columns} and {rows:# row|# rows}, but the limit is "
            "{limit} columns or 500 million cells. Create fewer columns."
        )
        raise Refusal.of(
            "too_many_columns", template, columns=len(order), rows=len(stage), limit=limits.COLUMNS
        )
    return {column.name: column for column in order}, kept


def _with_columns(stage: Stage, edit: Edit, made: list[StageColumn], values: _NewValues) -> Stage:
    columns, kept = _arrange_columns(stage, edit, made)

    def edited(part: Part, block: Block) -> Block:
        numbers = {kept[name]: array for name, array in block.numbers.items() if name in kept}
        categories = {kept[name]: array for name, array in block.categories.items() if name in kept}
        for name, column in columns.items():
            if column.role != "feature" or name in numbers or name in categories:
                continue
            if column.kind in NUMERIC_KINDS:
                numbers[name] = arrow.floats(values[name][part]) if len(block) else np.empty(0)
            elif stage.target is not None and column.base is stage.target.base:
                categories[name] = block.labels
            else:
                codes = column.levels.codes
                categories[name] = codes if len(block) == len(codes) else codes[block.ids]
        return Block(block.ids, numbers, categories, block.labels).with_columns(list(columns))

    return replace(stage.with_blocks(edited), columns=columns)


def _with_target(after: Stage, before: Stage) -> Stage:
    old = before.target
    new = after.target
    if new is None and old is not None:
        template = Message(
            "Column {name!q} is the target, so it cannot be removed. Choose another target first."
        )
        raise Refusal.of("target_removed", template, name=old.name)
    if new is None or (old is not None and new.base is old.base):
        return after
    if not before.classes_fixed:
        return after.with_classes(Classes.of(new))
    assert before.classes is None or old is not None
    if before.classes is None or (codes := _codes_by_class(after, new)) is None:
        raise Refusal.of(
            "classes_fixed",
            "This step changes the classes, so it must come before any step that balances or learns from "
            "the rows. Move it to the top of the list.",
        )
    # Synthetic rows get their cells by label, so the levels follow the order of the classes.
    levels = Levels(arrow.take_or_null(new.levels.values, codes), before.classes.labels)
    target = replace(new, base=replace(new.base, known_levels=levels))
    names = before.class_names
    if arrow.is_text(levels.values):
        names = tuple(label or names[at] for at, label in enumerate(levels.values.to_pylist()))
    columns = {**after.columns, new.name: target}
    return replace(after, columns=columns, classes=Classes(names, before.classes.labels))


def _codes_by_class(stage: Stage, target: StageColumn) -> Ints | None:
    """Return each class's code in the new target, or None if that joins or splits any classes."""
    blocks = (stage.real, stage.new, stage.test)
    labels = np.concatenate([block.labels for block in blocks])
    codes = np.concatenate([target.levels.codes[block.ids] for block in blocks])
    by_class = np.full(len(stage.class_names) + 1, MISSING_CODE)
    by_class[labels] = codes
    used = by_class[np.unique(labels[labels != MISSING_CODE])]
    if by_class[MISSING_CODE] != MISSING_CODE or (by_class[labels] != codes).any():
        return None
    return by_class[:-1] if len(np.unique(used[used != MISSING_CODE])) == len(used) else None
