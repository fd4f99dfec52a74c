"""Arguments, messages and exit status. Orange and Arrow load only once there is work to do."""

import argparse
import codecs
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from .console import PROGRAM, escape_unprintable, fail

EXTRA_MODULES = {"command": ["pyarrow"], "dask": ["pyarrow", "dask", "distributed"]}


def separator(text: str) -> str:
    text = "\t" if text in ("tab", "\\t") else text
    if len(text) != 1 or not text.isascii() or text.isalnum() or text in '"\r\n':
        raise argparse.ArgumentTypeError("give one punctuation mark, such as ';', or the word tab")
    return text


def encoding(text: str) -> str:
    try:
        "a".encode(text)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding '{text}'") from None
    return codecs.lookup(text).name


def parser() -> argparse.ArgumentParser:
    # An abbreviation that works today would break when an option is added.
    top = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    commands = top.add_subparsers(dest="command", required=True)
    about = "Rewrite a saved model in today's format, which opens on any version of scikit-learn."
    upgrade = commands.add_parser("upgrade", help=about, description=about, allow_abbrev=False)
    upgrade.add_argument("old", metavar="OLD.pkcls", type=Path, help="use only one you trust")
    upgrade.add_argument("new", metavar="NEW.pkcls", type=Path, help="a new file")
    about = "Score CSV, Excel or Parquet files with a model saved in Orange."
    score = commands.add_parser("score", help=about, description=about, allow_abbrev=False)
    add = score.add_argument
    add("model", metavar="MODEL.pkcls", type=Path, help="from Save Model; use only one you trust")
    add("inputs", metavar="INPUT", nargs="+", help="CSV, Excel or Parquet files")
    add("-o", "--output", type=Path, required=True, help="a new .csv or .parquet file")
    add("--only-outliers", action="store_true", help="write only the flagged rows")
    add("--reasons", action="store_true", help="add a Reason to each flagged row")
    add("--incidents", metavar="FILE", type=Path, help="for a log's model: a new .csv or .parquet")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster (default: use this machine)")
    add = score.add_argument_group("CSV and Excel input").add_argument
    add("--sheet", metavar="NAME", help="(default: the one with the table)")
    add("--header-row", metavar="N", type=int, help="or 0 for none (default: below any title)")
    add(
        "--date-order",
        metavar="ORDER",
        choices=("day first", "month first", "year first"),
        type=lambda text: text.replace("-", " "),
        help="day-first, month-first or year-first (default: as the dates show)",
    )
    add = score.add_argument_group("CSV input and output").add_argument
    add(
        "--separator",
        metavar="MARK",
        type=separator,
        help="or 'tab' (default: as the first lines show)",
    )
    add(
        "--decimal",
        metavar="MARK",
        choices=(".", ","),
        help=". or , (default: as the numbers show)",
    )
    add("--encoding", metavar="NAME", type=encoding, default="utf-8", help="(default: utf-8)")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    escape_unprintable()
    options = parser().parse_args(arguments)
    try:
        with _termination_as_interrupt():
            print(_run(options))
    except KeyboardInterrupt:
        return fail("Interrupted. No output was written.", 130)
    except (ValueError, OSError) as error:
        return fail(str(error))
    except Exception as error:
        # Such as a lost cluster, or a preprocessor that fails on these rows.
        return fail(f"{type(error).__name__}: {error}")
    return 0


def _run(options: argparse.Namespace) -> str:
    if options.command == "upgrade":
        from .saved import upgrade

        return upgrade(options.old, options.new)
    _require("dask" if options.scheduler else "command")
    from ..files import ReadError
    from .run import score_files

    try:
        return score_files(options)
    except ReadError as error:
        raise ValueError(error.naming(lambda name: f"--{name.replace('_', '-')}")) from None


def _require(extra: str) -> None:
    if not all(map(find_spec, EXTRA_MODULES[extra])):
        raise ValueError(
            f"This run needs the add-on's '{extra}' extra. "
            f'In the add-on\'s folder, run: python -m pip install ".[{extra}]"'
        )


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """Job schedulers stop a run with SIGTERM, which by default skips all cleaning up."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
