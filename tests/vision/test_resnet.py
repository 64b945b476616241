import numpy as np
import pytest

from tagwright.errors import FileError, UsageError
from tagwright.progress import SILENT

IMAGENET_CATS = range(281, 286)


def test_the_published_classifier_sees_a_cat_in_the_last_stage(resnet, cat_file):
    [stages] = resnet.local_descriptors([cat_file])
    assert [stage.shape for stage in stages] == [(3136, 64), (784, 128), (196, 256), (49, 512)]
    weights = resnet.checkpoint.tensors(SILENT)
    assert (weights["fc.weight"] @ stages[-1].mean(axis=0) + weights["fc.bias"]).argmax() in IMAGENET_CATS


def test_the_vector_is_the_mean_of_the_last_stage(resnet, cat_file):
    [stages], [vector] = resnet.local_descriptors([cat_file]), resnet.embed_files([cat_file])
    mean = stages[-1].mean(axis=0)
    assert np.allclose(vector, mean / np.linalg.norm(mean), atol=1e-5)


def test_a_missing_file_gives_its_reason_in_place_of_descriptors(resnet, tmp_path):
    [error] = resnet.local_descriptors([tmp_path / "gone.jpg"])
    assert isinstance(error, FileError)
    assert "No such file" in error.reason


def test_it_says_that_it_cannot_read(resnet):
    with pytest.raises(UsageError, match="siglip2"):
        resnet.embed_keywords(["cat"])
