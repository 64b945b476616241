import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "encoders.md"


def test_the_example_finds_the_cat(script, cat_file, monkeypatch):
    monkeypatch.chdir(cat_file.parent)
    [example] = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    assert script(example) == "Animals|cat"
