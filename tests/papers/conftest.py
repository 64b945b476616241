import pytest

from tagwright.methods import Model, Setting
from tagwright.photo import to_batch


@pytest.fixture
def fit(tmp_path):
    """Fits a method on photos, with no encoder."""

    def fitted(method, photos, **parameters):
        return Model.fit([to_batch(photos)], method, setting=Setting(tmp_path, parameters=parameters))

    return fitted
