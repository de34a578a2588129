"""The page of a study: a section for each of its tables."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..._core.results import Study, StudyTable
from .._study_view import notes_of, progress_of, shown_rows, trouble
from ._charts import Point, dots, heat, scatter, word_map
from ._document import Chart, Grid, Page, Section


def study_page(study: Study) -> Page:
    sections = []
    for at, table in enumerate(study.tables, start=1):
        charts = [replace(chart, name=f"table {at} {chart.name}") for chart in _charts(table)]
        grids = [Grid([*table.keys, *table.columns], shown_rows(table), len(table.keys))] if table.columns else []
        empty = [] if charts or grids else ["Not run."]
        sections.append(Section(table.title, [*notes_of(table), *empty], charts, grids))
    if reasons := trouble(study):
        rows = [[status, reason, f"{count:,}"] for (status, reason), count in reasons.items()]
        sections.append(Section("What did not run?", grids=[Grid(["", "Why", "Cells"], rows, 2)]))
    repeat = {"Study": study.file} | {name: str(value) for name, value in study.parameters.items()}
    return Page(study.title, study.file, [*filter(None, [study.summary]), progress_of(study)], sections, repeat)


def _charts(table: StudyTable) -> Iterator[Chart]:
    rows = [row for row in table.rows if any(entry.value is not None for entry in row.entries)]
    varying = [at for at in range(len(table.keys)) if len({row.keys[at] for row in rows}) > 1] or [0]
    labels = [" ".join(row.keys[at] for at in varying) for row in rows] if table.keys else [""] * len(rows)
    values = np.array([[np.nan if entry.value is None else entry.value for entry in row.entries] for row in rows])
    if rows and table.chart == "heat":
        yield Chart("", "", heat(values, labels, table.columns))
    elif rows and table.chart == "dots":
        for name, *entries in zip(table.columns, *(row.entries for row in rows), strict=True):
            means = [None if entry.value is None else Point(entry.value, entry.interval) for entry in entries]
            yield Chart(name, "", dots(labels, {"": means}, name))
    elif rows and table.chart == "scatter":
        for name, column in list(zip(table.columns, values.T, strict=True))[1:]:
            labelled = zip(labels, values[:, 0], column, strict=True)
            points = [(label, x, y, 0) for label, x, y in labelled if not np.isnan(x + y)]
            yield from [Chart(name, "", scatter(points, table.columns[0], name))] if points else []
    for at, drawing in enumerate(table.drawings, start=1):
        if drawing.kind == "map":
            places = np.array(list(drawing.series.values()))
            yield Chart(f"map {at}", "", word_map(places, list(drawing.series), drawing.title), small=True)
        else:
            series = {name: list(map(Point, counts)) for name, counts in drawing.series.items()}
            figure = dots(drawing.labels, series, "Biographies", joined=True, baseline=False)
            yield Chart(f"counts {at}", drawing.title, figure)
