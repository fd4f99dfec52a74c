"""Keeping stored answers in step with the table, so that they hold what teaches and no more."""

from collections.abc import Mapping, Sequence

from ..columns.roles.choice import CATEGORY
from .finder import Match, RowFinder
from .records import Answer, Teaching, code_of, concealed, make_answers, roles_of, salt_of

# The parts of an answer that have an entry for a column.
BY_COLUMN = "values", "labels", "digests", "meanings"


def renewed_answers(
    answers: Sequence[Answer], finder: RowFinder, teaching: Teaching
) -> list[Answer]:
    """The answers, renewed for this table. One that needs no change is returned itself."""
    roles, salt = roles_of(finder.table, teaching), salt_of(answers)
    return [_renewed(finder.match(answer), finder, roles, salt) for answer in answers]


def _renewed(match: Match, finder: RowFinder, roles: Mapping[str, str], salt: str) -> Answer:
    answer, values, labels = match.answer, match.answer["values"], match.answer.get("labels", {})
    salt = answer.get("salt", salt)
    here = {n: var.name for n in values | labels | answer["digests"] if (var := finder.variable(n))}
    role = {name: roles.get(here[name]) for name in (values | labels).keys() & here.keys()}
    is_stale = any(
        not role[name] or (name in values and _is_label(values[name], role[name])) for name in role
    )
    if not len(match.rows):
        columns = {name: finder.meanings(here[name]) for name in role} if is_stale else {}
        return concealed(answer, role, salt, columns) if is_stale else answer
    # Such an answer came from outside, and may name only some of its row's columns.
    is_rough = "table_rows" not in answer
    is_stale |= any(role.get(name, CATEGORY) != CATEGORY for name in labels)
    is_stale |= bool(roles.keys() & (answer["digests"].keys() - values - labels.keys()))
    # An earlier release noted neither this nor all the meanings.
    is_stale |= "finding" not in answer
    if not (is_stale or is_rough or match.renamed):
        return answer
    row, code = int(match.rows[0]), code_of(answer)
    (fresh,) = make_answers(finder.table, [row], roles, code, salt, finder=finder)
    names = {*here.values(), *match.renamed.values()}
    for part in BY_COLUMN:
        gone = {n: v for n, v in answer.get(part, {}).items() if n not in here}
        kept = {n: v for n, v in fresh[part].items() if is_rough or n in names}
        fresh[part] = kept | {n: v for n, v in gone.items() if n not in match.renamed}
    fresh["times"] += [
        name for name in answer.get("times", ()) if name in fresh["values"].keys() - names
    ]
    return (
        answer
        | fresh
        | {
            "table_rows": answer.get("table_rows", len(finder.table)),
            "copies": answer.get("copies", len(match.rows)),
            "finding": match.is_finding,
        }
    )


def _is_label(value: object, role: str | None) -> bool:
    """Whether the value must not stay in clear: a category, or a text in place of its number."""
    if isinstance(value, str) and value.lstrip("-") != "inf":
        return True
    return role == CATEGORY and value is not None
