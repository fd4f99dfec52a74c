import numpy as np
import pytest
from Orange.data import Table

from tests.tables import FEATURES, readings, to_table
from tests.widgets.kinds import OWAuditTests, OWClassPrior, OWRobustOCSVM


@pytest.mark.parametrize("kind", [OWRobustOCSVM, OWClassPrior, OWAuditTests])
def test_the_users_numbers_come_through_save_data(drive, kind, tmp_path):
    frame, name = readings(), FEATURES[0]
    table = to_table(frame.assign(**{name: frame[name] + 1234567}))
    data = drive(kind, table)["Data"]
    assert data.domain.attributes == table.domain.attributes
    data.save(path := str(tmp_path / "data.csv"))
    np.testing.assert_array_equal(Table(path).get_column(name), table.get_column(name))
