"""Lag-sequential analysis: which states follow each other more or less often than chance would have it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Floats, count_distinct, divide
from pathloom.analyses.core.edge_names import edge_ends
from pathloom.analyses.core.residuals import adjusted_residuals
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.network.model import BaseNetwork, cell_frame
from pathloom.analyses.network.plain import plain_sequences
from pathloom.analyses.patterns.chance import Chance, Pieces, p_by_event
from pathloom.analyses.patterns.options import LagOptions
from pathloom.analyses.patterns.windows import Windows
from pathloom.errors import InputError, unknown
from pathloom.notes import Note

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathloom.analyses.core.result import Kinds

LEAST_UNITS = 10
"""A pair is tested if this many units differ from what they expect."""
_SURELY_A_REPEAT = 10
"""Where chance expects this many repeats and there is none, the data cannot have any."""
_MOST_SWEEPS = 1000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LagTest(Result):
    """Which pairs of states occur more, or less, often than they would in shuffled sequences.

    `to_frame()` has a row for each lag and each pair that occurs or could. `z` is the test by unit, and
    `z_classic` the adjusted residual of the textbooks, which takes everyone to have the same frequencies.
    """

    network: BaseNetwork
    """The network that was analysed."""
    options: LagOptions
    """The options that were used."""
    states: tuple[str, ...]
    n_units: int
    """The number of independent units, such as actors."""
    table: pd.DataFrame

    def headline(self) -> str:
        if not self.options.repeats:
            beyond = int((self.table["z_classic"].abs() > 1.96).sum())
            return (
                f"Classic test under quasi-independence: {beyond:,} of {counted(len(self.table), 'pair')} "
                "of states have a residual beyond 1.96. It takes everyone to have the same frequencies, so "
                "nothing is called significant."
            )
        return lag_sentence(self.table, self.options.lag)

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def matrix(self, column: str = "z", lag: int | None = None) -> pd.DataFrame:
        """One column of the table as sources × targets, at a lag that was tested: by default the first."""
        lag = self.options.lag[0] if lag is None else lag
        if column not in self.table.columns[3:]:
            raise unknown("column", column, self.table.columns[3:])
        if lag not in self.options.lag:
            raise InputError(f"Lag {lag} was not tested. Choose from {list(self.options.lag)}.")
        cells = self.table[self.table["lag"] == lag].set_index(["source", "target"])[column]
        return cells.unstack().reindex(index=self.states, columns=self.states)

    def preview(self) -> pd.DataFrame:
        if not self.options.repeats:
            shown = ["source", "target", "observed", "expected_classic", "z_classic", "p_classic"]
            return self.table[shown].sort_values("z_classic", ascending=False, kind="stable")
        shown = ["source", "target", "lag", "observed", "expected", "ratio", "z", "p_adjusted", "significant"]
        frame = self.table[shown].assign(above=self.table["significant"] & (self.table["z"] > 0))
        return frame.sort_values(["above", "z"], ascending=False, kind="stable").drop(columns="above")

    def plot_kinds(self) -> "Kinds":
        from pathloom.analyses.patterns import lag_plots

        if not self.options.repeats:
            return {"heatmap": lambda: lag_plots.draw_classic(self.table, self.states)}
        kinds: Kinds = {
            "heatmap": lambda: lag_plots.draw_lag_heatmap(self.table, self.states),
            "network": lambda: lag_plots.draw_above_chance(self.table, self.states),
        }
        if len(self.options.lag) > 1:
            kinds["lags"] = lambda: lag_plots.draw_lags(self.table)
        return kinds

    def plot_edge(self, source: str | tuple[str, str], target: str | None = None, **options: Any) -> "Figure":
        """One pair's z against the lag. The options are those of `plot`.

        The pair is two states, or one text such as "Quiz -> Review".
        """
        from pathloom.analyses.patterns.lag_plots import draw_lags

        source, target = edge_ends(source if target is None else (str(source), target), self.states)
        table = self._over_lags()
        return draw_lags(table[(table["source"] == source) & (table["target"] == target)]).plot(**options)

    def _over_lags(self) -> pd.DataFrame:
        if len(self.options.lag) < 2:
            raise InputError("A plot against the lag needs several lags, such as lag=range(1, 6).")
        return self.table


def lag_sentence(table: pd.DataFrame, lags: tuple[int, ...]) -> str:
    where = f"lag {lags[0]}" if len(lags) == 1 else f"lags {', '.join(map(str, lags))}"
    z = table.loc[table["significant"], "z"]
    tested = counted(table["p_adjusted"].notna().sum(), "tested pair")
    return (
        f"Of {tested} of states at {where}: {(z > 0).sum():,} lie above chance and {(z < 0).sum():,} below."
    )


def run_lag_test(network: BaseNetwork, options: LagOptions) -> LagTest:
    sequences = plain_sequences(network)
    windows = Windows.of([sequences])
    if windows.room.max() <= options.lag[-1]:
        raise InputError(
            f"Lag {options.lag[-1]} needs {options.lag[-1] + 1} events in a row, and the longest sequence "
            f"has {windows.room.max()}."
        )
    units = sequences.units(options.unit)
    pieces = Pieces(windows, units)
    _require_fitting_repeats(pieces, allowed=options.repeats)
    table = pd.concat(
        [_at_lag(pieces, lag, repeats=options.repeats) for lag in options.lag], ignore_index=True
    )
    adjusted = adjust(table["p"].to_numpy(), options.adjust)
    table = table.assign(p_adjusted=adjusted, significant=adjusted < options.alpha)
    n_units = int(units.max()) + 1
    notes = []
    if options.repeats and np.isnan(adjusted).all():
        note = Note(
            "No pair is tested: that takes {least} units who could have it, and there are {units} in all. To "
            "ask about these people alone, set unit to sequence.",
            least=LEAST_UNITS,
            units=units_of(n_units, options.unit),
        )
        notes.append(note)
    return LagTest(
        network=network,
        options=options,
        states=windows.states,
        n_units=n_units,
        table=table,
        notes=tuple(notes),
    )


def _require_fitting_repeats(pieces: Pieces, *, allowed: bool) -> None:
    windows = pieces.windows
    starts = windows.starts(2)
    repeats = np.count_nonzero(windows.codes[starts] == windows.codes[starts + 1])
    if repeats and not allowed:
        raise InputError(f"A state follows itself {counted(repeats, 'time')}, so leave repeats on.")
    if allowed and not repeats and (expected := np.trace(pieces.chance(1).expected)) >= _SURELY_A_REPEAT:
        raise InputError(
            f"No state ever follows itself, although chance would have it {expected:,.0f} times. So repeats "
            "were merged or cannot occur, and every other pair would look above chance. Use the log with its "
            "repeats, or set repeats=False (--no-repeats) for the classic test under quasi-independence."
        )


def _at_lag(pieces: Pieces, lag: int, *, repeats: bool) -> pd.DataFrame:
    windows = pieces.windows
    size = len(windows.states)
    starts = windows.starts(lag + 1)
    cell = windows.codes[starts].astype(np.int64) * size + windows.codes[starts + lag]
    counts = np.bincount(cell, minlength=size * size).reshape(size, size)
    actors = count_distinct(windows.actor[windows.sequence[starts]], cell, size * size).reshape(size, size)
    observed = counts.astype(np.float64)
    expected, z = _independence(observed) if repeats else _quasi_independence(observed)
    classic = {"expected_classic": expected, "z_classic": z, "p_classic": 2 * ndtr(-np.abs(z))}
    if repeats:
        by_unit = _by_unit(observed, pieces.chance(lag))
    else:
        by_unit = dict.fromkeys(("expected", "ratio", "z", "p"), np.full((size, size), np.nan))
    p_values = by_unit.pop("p")
    frame = cell_frame(
        windows.states,
        np.nonzero((expected > 0) | (by_unit["expected"] > 0)),  # type: ignore[arg-type]
        observed=counts,
        actors=actors,
        **by_unit,
        yules_q=_yules_q(observed),
        **classic,
        p=p_values,
    )
    frame.insert(2, "lag", lag)
    return frame


def _by_unit(observed: Floats, chance: Chance) -> dict[str, Floats]:
    """A pair's p-value is the larger of that by unit and that by event."""
    z = divide(chance.surplus, np.sqrt(chance.squares), empty=np.nan)
    tested = chance.units >= LEAST_UNITS
    by_event = p_by_event(observed[tested], chance.expected[tested], chance.variance[tested])
    p_values = np.full(z.shape, np.nan)
    p_values[tested] = np.maximum(2 * ndtr(-np.abs(z[tested])), by_event)
    p_values[tested & (z * (observed - chance.expected) < 0)] = 1  # a very busy unit points the other way
    ratio = divide(observed, chance.expected, empty=np.nan)
    return {"expected": chance.expected, "ratio": ratio, "z": z, "p": p_values}


def _independence(observed: Floats) -> tuple[Floats, Floats]:
    """The counts that the margins lead one to expect, and the adjusted residuals."""
    rows = observed.sum(axis=1, keepdims=True)
    columns = observed.sum(axis=0)
    total = observed.sum()
    return rows * columns / total, adjusted_residuals(observed, rows, columns, total)


def _quasi_independence(observed: Floats) -> tuple[Floats, Floats]:
    """The same with an empty diagonal, by iterative proportional fitting and Haberman's leverages."""
    size = len(observed)
    rows = observed.sum(axis=1, keepdims=True)
    columns = observed.sum(axis=0)
    expected = 1 - np.eye(size)
    for _ in range(_MOST_SWEEPS):
        expected *= divide(rows, expected.sum(axis=1, keepdims=True), empty=0.0)
        expected *= divide(columns, expected.sum(axis=0), empty=0.0)
        if np.allclose(expected.sum(axis=1, keepdims=True), rows, rtol=1e-12, atol=0):
            break
    information = np.block([[np.diag(rows.ravel()), expected], [expected.T, np.diag(columns)]])
    covariance = np.linalg.pinv(information, rcond=1e-10, hermitian=True)
    own = np.diag(covariance)
    free = 1 - expected * (own[:size, None] + own[size:] + 2 * covariance[:size, size:])
    variance = np.where(free > 1e-6, expected * free, 0)
    return expected, divide(observed - expected, np.sqrt(variance), empty=np.nan)


def _yules_q(observed: Floats) -> Floats:
    rest_of_row = observed.sum(axis=1, keepdims=True) - observed
    rest_of_column = observed.sum(axis=0) - observed
    concordant = observed * (observed.sum() - observed - rest_of_row - rest_of_column)
    discordant = rest_of_row * rest_of_column
    return divide(concordant - discordant, concordant + discordant, empty=np.nan)
