"""Keeping stored answers in step with the table, so that they hold what teaches and no more."""

from collections.abc import Collection, Sequence

from .finder import Match, RowFinder
from .records import Answer, code_of, make_answers, row_record, salt_of


def kept_up(
    answers: Sequence[Answer], finder: RowFinder, teaching: Collection[str]
) -> list[Answer]:
    """An answer that needs no change is returned itself."""
    teaching, salt = set(teaching), salt_of(answers)
    return [_kept_up(finder.match(answer), finder, teaching, salt) for answer in answers]


def _kept_up(match: Match, finder: RowFinder, teaching: set[str], salt: str) -> Answer:
    answer, values = match.answer, match.answer["values"]
    salt = answer.get("salt", salt)
    idle = {n for n in values if (variable := finder.variable(n)) and variable.name not in teaching}
    if not len(match.rows):
        if not idle:
            return answer
        record = row_record(values, values.keys() - idle, answer.get("times", ()), salt)
        return answer | record | {"digests": record["digests"] | answer["digests"]}
    # Such an answer came from outside, and may name only some of its row's columns.
    is_rough = "table_rows" not in answer
    if not (idle or is_rough or match.renamed or teaching & (answer["digests"].keys() - values)):
        return answer
    (fresh,) = make_answers(finder.table, [int(match.rows[0])], teaching, code_of(answer), salt)
    names = {var.name for name in values | answer["digests"] if (var := finder.variable(name))}
    names.update(match.renamed.values())
    for part in ("values", "digests"):
        gone = {n: v for n, v in answer[part].items() if not finder.variable(n)}
        here = {n: v for n, v in fresh[part].items() if is_rough or n in names}
        fresh[part] = here | {n: v for n, v in gone.items() if n not in match.renamed}
    fresh["times"] += [
        name for name in answer.get("times", ()) if name in fresh["values"].keys() - names
    ]
    return (
        answer
        | fresh
        | {
            "table_rows": answer.get("table_rows", len(finder.table)),
            "copies": answer.get("copies", len(match.rows)),
        }
    )
