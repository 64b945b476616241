import os
import pickle
import shutil

import numpy as np
import pytest

from tagwright.errors import UsageError
from tagwright.lexicon import starter_words
from tagwright.vision import open_encoder, runtimes
from tagwright.vision.encoder import KEYWORD_PROMPT
from tagwright.vision.siglip import shipped
from tagwright.vision.text_cache import digests_of
from tests.vision.conftest import on_x86


def cosines(vectors, others):
    return (np.stack(list(vectors)) * others).sum(axis=1)


@pytest.fixture
def forgetful(siglip, tmp_path):
    """An encoder that has its graphs, but remembers no text."""
    siglip.runtime, siglip._text_network()
    folder = tmp_path / "encoders" / siglip.id
    shutil.copytree(
        siglip._folder, folder, ignore=shutil.ignore_patterns("*.sqlite*"), copy_function=os.symlink
    )
    return open_encoder(cache=tmp_path)


def test_pictures_match_the_reference(siglip, reference):
    assert cosines(siglip.embed_files(reference["images"]), reference["image_vectors"]).mean() >= 0.985


def test_texts_match_the_reference(forgetful, reference):
    assert cosines(forgetful.embed_texts(reference["texts"]), reference["text_vectors"]).min() >= 0.985


def test_onnx_runtime_matches_the_reference_closely(reference, tmp_path, monkeypatch):
    monkeypatch.setattr(runtimes, "suits_openvino", lambda: False)
    encoder = open_encoder(cache=tmp_path, exact=True)
    assert encoder.runtime.startswith("ONNX Runtime")
    assert cosines(encoder.embed_files(reference["images"][:3]), reference["image_vectors"][:3]).min() > 0.999
    assert cosines(encoder.embed_texts(reference["texts"]), reference["text_vectors"]).min() > 0.999
    shutil.rmtree(tmp_path / "encoders")


@on_x86
def test_a_cpu_with_only_avx2_gets_the_right_vectors_from_int8(script, shared, tmp_path):
    """There, int8 products are summed in 16 bits and can saturate."""
    source = """
        import sys, pathlib, numpy as np
        from tagwright.vision import open_encoder
        data, cache = map(pathlib.Path, sys.argv[1:])
        known = np.load(data / "siglip2-reference.npz")
        encoder = open_encoder(cache=cache)
        vectors = list(encoder.embed_files(data / name for name in known["images"][:8]))
        assert "int8" in encoder.runtime
        print((vectors * known["image_vectors"][:8]).sum(1).mean())
    """
    assert float(script(source, shared, tmp_path, env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"})) >= 0.985


@on_x86
def test_wrong_int8_vectors_are_never_used(reference, tmp_path, monkeypatch):
    calibration = shipped.load(shipped.CALIBRATION)
    site = "vision_model.encoder.layers.1.fc1"
    monkeypatch.setitem(calibration, site, calibration[site] * [[0.01], [1], [1]])  # overflows 8 bits
    encoder = open_encoder(cache=tmp_path)
    assert "int8" not in encoder.runtime
    assert cosines(encoder.embed_files(reference["images"][:2]), reference["image_vectors"][:2]).min() > 0.999
    shutil.rmtree(tmp_path / "encoders")


def test_a_picture_is_nearest_to_its_keyword(siglip, cat_file):
    keywords = ["Places|Paris", "Animals|Katze", "rocket", "dog"]
    scores = siglip.embed_keywords(keywords) @ siglip.embed_bytes(cat_file.read_bytes())
    assert keywords[scores.argmax()] == "Animals|Katze"


def test_a_text_has_one_vector_whatever_its_case_company_or_source(forgetful):
    odd = ["", "word " * 500, "bad \udcff name", "<eos>", "a\0b"]
    alone = forgetful.embed_texts(["Zugspitze"])[0]
    together = forgetful.embed_texts([*odd, "ZUGSPITZE", "this is a photo of dog.", "zugspitze"])
    assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert np.array_equal(together[[5, 7]], [alone, alone])
    assert np.array_equal(forgetful.embed_texts(odd[::-1]), together[4::-1])
    assert forgetful.embed_texts([]).shape == (0, 768)


def test_many_new_texts_keep_their_order(forgetful, monkeypatch):
    monkeypatch.setattr("tagwright.vision.siglip._KEPT_AT_ONCE", 6)
    texts = [f"{number} geese" for number in range(14)]
    together = forgetful.embed_texts(texts)
    next(forgetful._folder.glob("*.sqlite")).unlink()
    for index in (0, 7, 13):
        assert (together @ forgetful.embed_texts([texts[index]])[0]).argmax() == index


def test_a_damaged_text_cache_starts_again(forgetful):
    before = forgetful.embed_texts(["kittiwake"])
    [cache] = forgetful._folder.glob("*.sqlite")
    cache.write_bytes(b"no database" * 500)
    assert np.array_equal(forgetful.embed_texts(["kittiwake"]), before)
    assert cache.read_bytes().startswith(b"SQLite")


def test_the_shipped_vectors_are_those_of_the_starter_words(forgetful, monkeypatch):
    texts = [KEYWORD_PROMPT.format(word) for word in starter_words()]
    in_step = set(shipped.load(shipped.STARTER)["digests"]) == set(digests_of(texts))
    assert in_step, "run scripts/embed_starter_words.py"
    sample = texts[::250]
    assert (
        cosines(forgetful.embed_texts(sample), np.concatenate(list(forgetful._compute(sample)))).min() > 0.98
    )


def test_starter_words_and_known_keywords_load_no_network(forgetful, script, tmp_path):
    forgetful.embed_keywords(["Aunt Wilhelmina"])
    source = """
        import sys, pathlib
        from tagwright.lexicon import starter_words
        from tagwright.vision import open_encoder
        open_encoder(cache=pathlib.Path(sys.argv[1])).embed_keywords([*starter_words(), "Aunt Wilhelmina"])
        print({"openvino", "onnxruntime", "onnx", "huggingface_hub", "sentencepiece"} & set(sys.modules))
    """
    assert script(source, tmp_path) == "set()"


def test_a_pickled_encoder_is_small_and_gives_the_same_vector(siglip, cat_file):
    [vector] = siglip.embed_files([cat_file])
    assert len(sent := pickle.dumps(siglip)) < 500
    assert np.array_equal(pickle.loads(sent).embed_bytes(cat_file.read_bytes()), vector)


def test_encoders_are_opened_by_name_or_id_but_never_by_another_revision(siglip):
    assert open_encoder(siglip.id).id == open_encoder("SigLIP2").id == siglip.id
    with pytest.raises(UsageError, match="Train again"):
        open_encoder("siglip2@00000000")
    with pytest.raises(UsageError, match="siglip2 or resnet18"):
        open_encoder("clip")
