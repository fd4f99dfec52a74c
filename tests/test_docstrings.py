"""The examples in the docstrings of the exported estimators and learners."""

import doctest

import pytest

from orangecontrib.anomaly import estimators, learners

EXPORTED = {
    name: vars(package)[name] for package in (estimators, learners) for name in package.__all__
}


@pytest.mark.parametrize("name", EXPORTED)
def test_the_example_runs_as_shown(name):
    # Like a reader, an example has imported nothing but the class.
    exported, report = EXPORTED[name], []
    example = doctest.DocTestParser().get_doctest(
        exported.__doc__ or "", {name: exported}, name, None, 0
    )
    assert any(f"{name}(" in step.source for step in example.examples)
    assert any(step.want for step in example.examples)
    outcome = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert not outcome.failed, "".join(report)
