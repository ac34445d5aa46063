"""Adds columns from another table or from earlier rows, with a guessed key, the match rate and a preview."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from ...edits import combining
from ...edits.combining import CombiningStart, Trial
from ...edits.placement import stage_at, with_fixed_target
from ...engine.key_matches import NO_KEY_MATCHES
from ...engine.other_tables import OtherTable
from ...engine.recipes.spec import RecipeSpec, Step
from ...engine.result import Result
from ...engine.stages.stage import Stage
from ...messages import Message, Remedy, Text, shortened, tr
from ...numerics.progress import Progress
from ...tables.formats import without_extension
from ...tables.reading.table_input import TableInput
from ...tables.settings import Reading, TableSettings
from ..editors.columns_editor import TickList
from ..editors.day_box import DayBox
from ..editors.typed_values import editable_texts
from ..grids import ReadOnlyTable
from ..searching import Picker
from ..state.document import Document
from ..widgets import (
    STRETCH,
    Dialog,
    as_widget,
    button,
    column,
    escape_ampersands,
    label,
    named,
    row,
    set_text_style,
)
from ..workers import Worker
from .standard_dialogs import ask_for_tables, stacked_input

_FIXED_DAY = 1
_ALL_ROWS = 2
"""These are choices beside the names of date columns."""
_MOST_ANSWERS = 2


@dataclass(frozen=True)
class _Choice:
    """This is a line of the list of tables. With no table, it stands for the earlier rows."""

    table: OtherTable | None = None
    has_own_file: bool = False
    """If not, it is a sheet of the open workbook, and the next workbook is expected to have it too."""


class CombineDialog(Dialog):
    """The step that is being set up is `self._options` and the chosen table. The widgets only show it."""

    def __init__(self, parent: QWidget, document: Document, result: Result, start: CombiningStart) -> None:
        super().__init__(parent, tr("Add columns from another table"))
        self._document = document
        self._result = result
        self._start = start
        self._catalogue = document.plugins.catalogue
        self._position = combining.position_for_combining(result) if start.step is None else start.step
        self._own = stage_at(result, self._position)
        self._choice: _Choice | None = None
        self._choices: list[tuple[Text, _Choice]] = list(self._known_tables())
        self._other: Stage | None = None
        """These are the rows that are matched. They are None until the table is read."""
        self._method = ""
        self._options: dict[str, Any] = {}
        self._answers: list[Remedy] = []
        self._worker = Worker(self)
        self.finished.connect(self._worker.cancel)
        self._build()
        self._begin()

    def _build(self) -> None:
        self.table = Picker(tr("Table"), self._choose, letters=24)
        self.browse = named(button(tr("Browse…"), self._ask_for_files), tr("Browse for the other table"))
        self.key = Picker(tr("Key in this table"), lambda name: self._change_key(key=[name]))
        self.other_key = Picker(tr("Key in the other table"), lambda name: self._change_key(other_key=[name]))
        self._equals = label("=")
        self._equals.setFixedWidth(self._equals.sizeHint().width())
        self.time = Picker(tr("Use only rows before"), self._change_time, letters=20)
        self.before = DayBox(tr("Fixed date"))
        self.before.chosen.connect(lambda day: self._change(before=day.isoformat()))
        self.before.refused.connect(self._worker.cancel)
        self.before.refused.connect(self._show_refusal)
        self.other_time = Picker(tr("Date in the other table"), lambda name: self._change(other_time=name))
        self.limit_days = QCheckBox(tr("Only the last days:"))
        self.days = named(QSpinBox(minimum=1, maximum=36500), tr("Number of days"))
        self.days.setKeyboardTracking(False)
        self.days.setValue(90)
        self.limit_days.clicked.connect(self._change_days)
        self.days.valueChanged.connect(self._change_days)
        self.ticks = TickList(tr("Columns to add"), 7)
        self.ticks.ticked.connect(lambda names: self._change(**{self._ticked_option: list(names)}))
        self._rows = {
            "key": as_widget(row(self.key, self._equals, self.other_key)),
            "time": as_widget(row(self.time, self.before, grow=self.time)),
            "days": as_widget(row(self.limit_days, self.days, STRETCH)),
        }
        self._form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(tr("Table"), row(self.table, self.browse, grow=self.table))
        self._form.addRow(tr("Match rows by"), self._rows["key"])
        self._form.addRow(tr("Use only rows before"), self._rows["time"])
        self._form.addRow(tr("Date in the other table"), self.other_time)
        self._form.addRow("", self._rows["days"])
        self._form.addRow(tr("Columns to add"), self.ticks)
        self.summary = label(wrap=True)
        self.answers = [button("", partial(self._answer, at)) for at in range(_MOST_ANSWERS)]
        self.preview = ReadOnlyTable(tr("Preview"))
        title = tr("Add the columns" if self._start.step is None else "Change the step")
        self.add = button(title, self._finish, primary=True)
        parts = (
            self._form,
            self.summary,
            row(*self.answers, STRETCH),
            self.preview,
            self.button_row(self.add),
        )
        column(*parts, on=self, margin=14, spacing=8, grow=self.preview)
        self.resize(720, 620)

    def _known_tables(self) -> list[tuple[Text, _Choice]]:
        source = self._result.source
        choices: list[tuple[Text, _Choice]] = []
        used = set()
        for name, table in self._result.opened.tables.items():
            has_own_file = name in self._document.tables
            used |= set() if has_own_file else {table.settings.reading.sheet}
            choices.append((_title_of(table, has_own_file), _Choice(table, has_own_file)))
        if source.path:
            sheets = [sheet for sheet in source.sheets if sheet not in (source.sheet, *used)]
            workbook = TableInput.of([source.path, *source.more_paths])
            tables = [self._new_table(workbook, sheet, sheet) for sheet in sheets]
            choices += [(_title_of(table, False), _Choice(table)) for table in tables]
        if combining.date_columns(self._own) or self._start.method == "history":
            choices.append((Message("Earlier rows of this table"), _Choice()))
        return choices

    def _new_table(self, given: TableInput, title: str, sheet: str | None) -> OtherTable:
        named_in_steps = (
            entry.tables_in(step)
            for step in self._result.recipe.steps
            if (entry := self._catalogue.find(step))
        )
        name = combining.table_name(title, {"earlier", *(name for names in named_in_steps for name in names)})
        settings = TableSettings(
            reading=Reading(sheet=sheet, code_page=self._result.recipe.reading.code_page)
        )
        return OtherTable(name, given, settings, self._catalogue.formats)

    def _begin(self) -> None:
        start = self._start
        step = None if start.step is None else self._result.recipe.steps[start.step]
        method = step.method if step else start.method

        def is_wanted(choice: _Choice) -> bool:
            if choice.table is None or method == "history":
                return choice.table is None and method == "history"
            if step:
                return choice.table.name == step.options.get("table")
            return not choice.has_own_file and start.sheet in ("", choice.table.settings.reading.sheet)

        self._choose(next((choice for _, choice in self._choices if is_wanted(choice)), None), step)

    def _ask_for_files(self) -> None:
        if paths := ask_for_tables(self, self._document, tr("Choose the other table")):
            table = self._new_table(stacked_input(paths), Path(without_extension(paths[0])).name, None)
            self._choices.append((_title_of(table, True), _Choice(table, True)))
            self._choose(self._choices[-1][1])

    def _choose(self, choice: _Choice | None, step: Step | None = None) -> None:
        """Read the table and guess the step's options, unless `step` already has them."""
        self._choice = choice
        self._other = None
        self._show_form()
        self._show_trial(Trial([], []))
        if choice is None:
            self._worker.cancel()
            self._say(tr("Choose the table that has the columns that you need."))
            return
        self._say(tr("Reading the file…"))
        work = partial(_read_and_guess, self._own, choice.table)
        self._worker.submit(work, lambda found: self._use_guess(*found, step), self._show_refusal)

    def _use_guess(self, other: Stage, sheets: tuple[str, ...], key: list[str], step: Step | None) -> None:
        self._other = other
        self._offer_other_sheets(sheets)
        if step:
            self._method = step.method
            self._options = dict(step.options)
            self._change()
        else:
            dates = combining.date_columns(self._own)
            self._method = ""
            self._options = {
                "key": key[:1],
                "other_key": key[1:],
                "time": dates[0] if len(dates) == 1 else "",
            }
            self._change_key()

    def _offer_other_sheets(self, sheets: tuple[str, ...]) -> None:
        """List the other sheets of a file that was just chosen."""
        table = self._choice.table if self._choice and self._choice.has_own_file else None
        if table and table.settings.reading.sheet is None and isinstance(table.given, TableInput):
            listed = {
                choice.table.settings.reading.sheet
                for _, choice in self._choices
                if choice.table and choice.table.given is table.given
            }
            more = [self._new_table(table.given, sheet, sheet) for sheet in sheets if sheet not in listed]
            self._choices += [(_title_of(other, True), _Choice(other, True)) for other in more]

    @property
    def _ticked_option(self) -> str:
        return "take" if self._method == "join" else "summaries"

    def _listed(self, option: str) -> list[str]:
        return editable_texts(self._options.get(option))

    def _tick_titles(self) -> dict[str, Text]:
        assert self._other is not None
        key = self._listed("other_key") or self._listed("key")
        if self._method == "join":
            return {name: column.title for name, column in self._other.columns.items() if name not in key}
        is_dated = bool(combining.date_columns(self._other)) and not self._options.get("all_rows")
        return dict(combining.summary_choices(self._other, key, is_dated))

    def _change_key(self, **options: list[str]) -> None:
        """Join if the other table has one row for each key, and summarise if it has more."""
        assert self._choice is not None
        assert self._other is not None
        self._options |= options
        key = self._listed("other_key")
        is_unique = (
            len(key) == 1 and key[0] in self._other.columns and combining.is_unique(self._other, key[0])
        )
        method = "join" if is_unique and self._start.method != "summarise" else "summarise"
        method = method if self._choice.table else "history"
        is_new = method != self._method
        self._method = method
        titles = self._tick_titles()
        usual = list(titles) if method == "join" else combining.usual_summaries(titles)
        ticked = usual if is_new else [name for name in self._listed(self._ticked_option) if name in titles]
        self._change(**{self._ticked_option: ticked})

    def _change_time(self, choice: str | int) -> None:
        before = date.today().isoformat() if choice == _FIXED_DAY else ""
        time = choice if isinstance(choice, str) else ""
        self._options |= {"time": time, "before": before, "all_rows": choice == _ALL_ROWS}
        self._options |= {"days": None} if choice == _ALL_ROWS else {}
        self._change(summaries=[name for name in self._listed("summaries") if name in self._tick_titles()])

    def _change_days(self) -> None:
        self._change(days=self.days.value() if self.limit_days.isChecked() else None)

    def _change(self, **options: Any) -> None:
        self._options |= options
        self._show_form()
        self.add.setEnabled(False)
        if not self._listed("key") or not self._listed(self._ticked_option):
            self._worker.cancel()
            self._show_trial(Trial([], []))
            self._say(
                tr(
                    "Tick at least one column."
                    if self._listed("key")
                    else "Choose the columns that link the rows."
                )
            )
            return
        table = self._choice.table if self._choice else None
        work = partial(combining.try_step, self._step_alone(), self._own, table, self._catalogue)
        self._worker.submit(work, self._show_trial, self._show_refusal)

    def _step_alone(self) -> RecipeSpec:
        entry = self._catalogue.entry_for(Step(method=self._method))
        options = {name: value for name, value in self._options.items() if name in entry.method.model_fields}
        if self._choice is None or (table := self._choice.table) is None:
            return RecipeSpec(steps=(entry.step(options),))
        if self._method == "summarise" and not combining.date_columns(self._other or self._own):
            options |= {"time": "", "before": "", "days": None}
        step = entry.step(options | {"table": table.name})
        return RecipeSpec(steps=(step,), tables={table.name: table.settings})

    def _show_form(self) -> None:
        nothing = [] if self._choice else [(tr("Choose a table…"), None)]
        self.table.offer([*nothing, *self._choices], self._choice)
        other = self._other
        dates = combining.date_columns(other) if other else []
        has_time = other is not None and (
            self._method == "history" or (self._method == "summarise" and bool(dates))
        )
        is_limited = has_time and not self._options.get("all_rows")
        self._form.setRowVisible(self._rows["key"], other is not None)
        self._form.setRowVisible(self.ticks, other is not None)
        self._form.setRowVisible(self._rows["time"], has_time)
        self._form.setRowVisible(self._rows["days"], is_limited)
        self._form.setRowVisible(
            self.other_time, is_limited and self._method == "summarise" and len(dates) > 1
        )
        if other is None:
            return
        _offer_columns(self.key, list(self._own.columns), self._listed("key"))
        _offer_columns(self.other_key, list(other.columns), self._listed("other_key") or self._listed("key"))
        _offer_columns(self.other_time, dates, [self._options.get("other_time") or ""])
        self.other_key.setVisible(self._method != "history")
        self._equals.setVisible(self._method != "history")
        self._show_time()
        titles = self._tick_titles()
        ticked = self._listed(self._ticked_option) or (
            list(titles) if self._start.step is not None and self._method == "join" else []
        )
        self._options[self._ticked_option] = ticked
        self.ticks.fill(list(titles), ticked, lambda name: str(titles.get(name, name)))

    def _show_time(self) -> None:
        options = self._options
        choices: list[tuple[Text, str | int]] = [(tr("Choose a date…"), "")]
        choices += [
            (tr("Each row's {name!q}", name=name), name) for name in combining.date_columns(self._own)
        ]
        if self._method == "summarise":
            choices += [(tr("A fixed date"), _FIXED_DAY), (tr("No limit: use all rows"), _ALL_ROWS)]
        fixed = _FIXED_DAY if options.get("before") else ""
        self.time.offer(choices, _ALL_ROWS if options.get("all_rows") else options.get("time") or fixed)
        self.before.setVisible(bool(fixed))
        with suppress(TypeError, ValueError):  # The step reports a bad date.
            self.before.show_day(date.fromisoformat(options.get("before", "")))
        days = options.get("days")
        self.limit_days.setChecked(days is not None)
        self.days.setEnabled(days is not None)
        if isinstance(days, int):
            with QSignalBlocker(self.days):
                self.days.setValue(days)

    def _show_trial(self, trial: Trial) -> None:
        blocking = [note for note in trial.notes if note.blocks or note.kind == NO_KEY_MATCHES]
        shown = blocking[:1] or trial.notes[:3]
        self._say(Message.join([note.sentence for note in shown]), is_problem=bool(blocking))
        answers = [remedy for note in blocking[:1] for remedy in note.remedies]
        self._answers = answers[:_MOST_ANSWERS]
        for at, answer in enumerate(self.answers):
            answer.setVisible(at < len(self._answers))
            answer.setText(
                escape_ampersands(shortened(str(answers[at].label), 50)) if at < len(answers) else ""
            )
        self.preview.fill(trial.rows)
        self.add.setEnabled(bool(trial.rows) and not blocking)

    def _show_refusal(self, reason: str) -> None:
        self._show_trial(Trial([], []))
        self._say(reason, is_problem=True)

    def _say(self, text: Text, is_problem: bool = False) -> None:
        self.summary.setText(str(text))
        set_text_style(self.summary, "alarm" if is_problem else "")

    def _answer(self, at: int) -> None:
        recipe = self._answers[at].edit(self._step_alone())
        assert self._choice is not None
        if table := self._choice.table:
            chosen = replace(self._choice, table=table.with_settings(recipe.tables[table.name]))
            self._choices = [(title, chosen if old is self._choice else old) for title, old in self._choices]
            self._choice = chosen
        self._choose(self._choice, recipe.steps[0])

    def _finish(self) -> None:
        assert self._choice is not None
        if self.before.isModified() and not self.before.read():  # On a Mac, a click leaves the focus there.
            return
        alone = self._step_alone()
        (step,) = alone.steps
        recipe = with_fixed_target(self._result).but(tables={**self._result.recipe.tables, **alone.tables})
        if self._start.step is None:
            recipe = recipe.with_step(step, self._position)
            change = Message("adding {title}", title=self._document.title_of(step))
        else:
            recipe = recipe.with_step_changed(self._position, method=step.method, options=step.options)
            change = Message("the change to {title!q}", title=self._document.title_of(step))
        table = self._choice.table if self._choice.has_own_file else None
        files = {table.name: table.given} if table and isinstance(table.given, TableInput) else None
        self.accept()
        self._document.edit(recipe, change, tables=files)


def _title_of(table: OtherTable, has_own_file: bool) -> Text:
    sheet = table.settings.reading.sheet
    if not has_own_file or not isinstance(table.given, TableInput):
        return Message("Sheet {sheet!q}", sheet=sheet or table.name)
    return (
        Message("{name}, sheet {sheet!q}", name=table.given.name, sheet=sheet) if sheet else table.given.name
    )


def _offer_columns(picker: Picker, names: list[str], chosen: list[str]) -> None:
    """A key of several columns is shown as it is, and is changed in the step's options."""
    current = " + ".join(chosen)
    first = [] if current in names else [(current or tr("Choose a column…"), current)]
    picker.offer([*first, *((name, name) for name in names)], current)


def _read_and_guess(
    own: Stage, table: OtherTable | None, progress: Progress
) -> tuple[Stage, tuple[str, ...], list[str]]:
    """Return the rows to match, the further sheets of their file, and the key's name on each side."""
    if table is None:
        key = combining.guess_own_key(own)
        return own, (), [key] if key else []
    other = table.read(progress)
    guess = combining.guess_key(own, other, progress)
    for name in other.columns:  # The form asks this on the GUI thread, and then finds it known.
        if other.columns[name].kind != "number":
            combining.is_unique(other, name)
    return other, table.further_sheets, [guess.own, guess.other] if guess else []
