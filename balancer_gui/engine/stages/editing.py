"""Carrying out a preparer's edit of the columns."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...api.array_checks import MalformedResult
from ...api.preparing.edit import Edit, NewColumn, layout_of
from ...batches.batch import NUMERIC
from ...messages import Refusal, in_quotes, quoted
from ...numerics import arrow
from ...numerics.arrays import NONE, Ints
from ...numerics.levels import Levels
from ...tables import limits
from ...tables.columns.codebook import NO_CODEBOOK, Codebook
from .block import Block
from .numeric_features import with_numeric_features
from .schema import Classes, StageColumn, Untouched
from .stage import Part, Stage


class ClassesFixed(Refusal):
    """The step stands too late to change the classes."""


def edited(stage: Stage, edits: Mapping[Part, Edit], by: str, made_from: Hashable) -> Stage:
    """`edits` has the real block's edit, and that of every other block that has rows."""
    edit = edits["real"]
    if any(layout_of(other) != layout_of(edit) for other in edits.values()):
        raise MalformedResult("the columns that it makes depend on the rows that it is given")
    stage = with_numeric_features(stage, [new.name for new in edit.add if new.keeps_units])
    values = {
        new.name: {part: edits[part].add[at].values for part in edits} for at, new in enumerate(edit.add)
    }
    places = _places(stage, list(edits))
    made = [
        stage.columns[new.name].edited(by, keeps_units=True)
        if new.keeps_units
        else _made(stage, new, _untouched(new, list(values[new.name].values()), places), (by, made_from))
        for new in edit.add
    ]
    columns, kept = _arranged(stage, edit, made)
    after = stage.with_blocks(lambda part, block: _block(block, part, columns, kept, values, stage.target))
    return _with_target(replace(after, columns=columns), stage)


def _places(stage: Stage, parts: list[Part]) -> Ints | None:
    """For each id, where its row is when the blocks are laid end to end. None if that is the id itself."""
    if parts == ["real"] and len(stage.real) == stage.lineage.next_id:
        return None
    ids = np.concatenate([stage.block(part).ids for part in parts])
    places = np.full(stage.lineage.next_id, NONE)
    places[ids] = np.arange(len(ids))
    return places


def _untouched(new: NewColumn, parts: list[pa.Array], places: Ints | None) -> Untouched:
    assert new.kind is not None
    if all(pa.types.is_dictionary(part.type) for part in parts):
        levels = Levels.of_coded(parts)
        if places is not None:
            levels = Levels(levels.values, np.append(levels.codes, NONE).astype(np.int32)[places])
        return Untouched(arrow.picked(levels.values, levels.codes), new.kind, known_levels=levels)
    parts = [part.dictionary_decode() if pa.types.is_dictionary(part.type) else part for part in parts]
    values = parts[0]
    if places is not None:
        tables = [pa.table({"values": part}) for part in parts]
        values = pa.concat_tables(tables, promote_options="permissive")["values"].combine_chunks()
        values = arrow.picked(values, places)
    if pa.types.is_null(values.type):
        values = values.cast(pa.float64() if new.kind in NUMERIC else arrow.TEXT)
    if new.kind == "category" and (codes := arrow.flag_codes(values)) is not None:
        return Untouched(values, new.kind, known_levels=Levels(pa.array([0, 1], pa.int8()), codes))
    return Untouched(values, new.kind)


def _made(stage: Stage, new: NewColumn, untouched: Untouched, units: Hashable) -> StageColumn:
    old = stage.columns.get(new.name) if new.instead_of == new.name else None
    kind, role = untouched.kind, new.role or "feature"
    if old is not None and new.role is None:
        if old.kind == "text" and arrow.is_text(untouched.values):
            kind = "text"  # Tidied IDs and comments are no more a category than they were.
        if old.role == "target" or old.kind not in ("text", "date"):
            role = old.role
    if role == "feature" and kind in ("text", "date"):
        role = "carried"
    encodes = old.encodes if old is not None and kind == old.kind else None
    if new.encodes:
        encodes = new.instead_of
    if old is not None and old.untouched.codebook is not NO_CODEBOOK:
        untouched = replace(untouched, codebook=_inherited(old, untouched))
    elif (source := stage.columns.get(new.instead_of or "")) and source.untouched.codebook.metadata.hidden:
        untouched = replace(untouched, codebook=NO_CODEBOOK.but(hidden=True))
    return StageColumn(
        new.name,
        "category" if role == "target" else kind,
        role,
        untouched,
        (new.name, units),
        encodes=encodes,
    )


def _inherited(old: StageColumn, new: Untouched) -> Codebook:
    """Labels that are changed in place keep their codes and order. Other values may have a new meaning."""
    book = old.untouched.codebook
    if not (
        old.kind == new.kind == "category"
        and arrow.is_text(old.untouched.values)
        and arrow.is_text(new.values)
    ):
        return book.only_label()
    gone = set(old.levels.names) - set(new.levels.names)
    return book.but(categories=tuple(label for label in book.metadata.categories if label not in gone))


def _arranged(
    stage: Stage, edit: Edit, made: list[StageColumn]
) -> tuple[dict[str, StageColumn], dict[str, str]]:
    """The columns in their order, and the old name and the new of each that stays."""
    standing_in: dict[str | None, list[StageColumn]] = defaultdict(list)
    for new, column in zip(edit.add, made, strict=True):
        place = new.name if new.keeps_units else new.instead_of
        standing_in[place if place in stage.columns else None].append(column)
    has_new_target, dropped = any(column.role == "target" for column in made), set(edit.drop)
    order, kept = [], {}
    for name, column in stage.columns.items():
        if name in standing_in:
            order += standing_in[name]
        elif name not in dropped:
            if has_new_target and column.role == "target":
                column = replace(column, role="feature")
            kept[name] = edit.rename.get(name, name)
            order.append(column if kept[name] == name else replace(column, name=kept[name]))
    order += standing_in[None]
    if taken := [name for name, count in Counter(column.name for column in order).items() if count > 1]:
        raise Refusal(
            f"The name {quoted(taken)} is taken by another column. Rename or drop one of them first."
        )
    if not order:
        raise Refusal("It would leave no column. Keep at least one.")
    if len(order) > limits.COLUMNS or len(order) * len(stage) > limits.RESULT_CELLS:
        raise Refusal(
            f"It would give {len(order):,} columns of {len(stage):,} rows, "
            f"over the limit of {limits.COLUMNS:,} "
            "columns or 500 million cells. Make fewer columns."
        )
    return {column.name: column for column in order}, kept


def _block(
    block: Block,
    part: Part,
    columns: Mapping[str, StageColumn],
    kept: Mapping[str, str],
    values: Mapping[str, Mapping[Part, pa.Array]],
    old_target: StageColumn | None,
) -> Block:
    numbers = {kept[name]: array for name, array in block.numbers.items() if name in kept}
    categories = {kept[name]: array for name, array in block.categories.items() if name in kept}
    for name, column in columns.items():
        if column.role != "feature" or name in numbers or name in categories:
            continue
        if column.kind in NUMERIC:
            numbers[name] = arrow.floats(values[name][part]) if len(block) else np.empty(0)
        elif old_target is not None and column.untouched is old_target.untouched:
            categories[name] = block.labels
        else:
            codes = column.levels.codes
            categories[name] = codes if len(block) == len(codes) else codes[block.ids]
    return Block(
        block.ids,
        {name: numbers[name] for name in columns if name in numbers},
        {name: categories[name] for name in columns if name in categories},
        block.labels,
    )


def _with_target(after: Stage, before: Stage) -> Stage:
    old, new = before.target, after.target
    if new is None and old is not None:
        raise Refusal(f"{in_quotes(old.name)} is the target, so it cannot go. Choose another target first.")
    if new is None or (old is not None and new.untouched is old.untouched):
        return after
    if not before.classes_fixed:
        return after.with_classes(Classes.of(new))
    assert before.classes is None or old is not None
    if before.classes is None or (codes := _codes_by_class(after, new)) is None:
        raise ClassesFixed(
            "It changes the classes, so it must come before every step that balances or learns from the "
            "rows. Move it to the top of the list."
        )
    # New rows get their cells by label, so the levels follow the order of the classes.
    levels = Levels(arrow.picked(new.levels.values, codes), before.classes.labels)
    target = replace(new, untouched=replace(new.untouched, known_levels=levels))
    names = before.class_names
    if arrow.is_text(levels.values):
        names = tuple(name or was for name, was in zip(levels.values.to_pylist(), names, strict=True))
    return replace(
        after, columns={**after.columns, new.name: target}, classes=Classes(names, before.classes.labels)
    )


def _codes_by_class(stage: Stage, target: StageColumn) -> Ints | None:
    """Each class's code in the new target, or None if that joins or splits any classes."""
    blocks = (stage.real, stage.new, stage.test)
    labels = np.concatenate([block.labels for block in blocks])
    codes = np.concatenate([target.levels.codes[block.ids] for block in blocks])
    by_class = np.full(len(stage.class_names) + 1, NONE)
    by_class[labels] = codes
    used = by_class[np.unique(labels[labels != NONE])]
    if by_class[NONE] != NONE or (by_class[labels] != codes).any():
        return None
    return by_class[:-1] if len(np.unique(used[used != NONE])) == len(used) else None
