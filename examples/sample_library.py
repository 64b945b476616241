"""Make a small photo library to try tagwright on: python examples/sample_library.py FOLDER

The pictures come with scikit-image, and are CC0 or in the public domain: by Stefan van der Walt (cat),
Rachel Michetti (coffee), NASA (galaxies), SpaceX (rocket) and CC0Textures (brick, grass, gravel).
Each photo is a crop of one of them, with a made-up date. The keywords are model-labelled.
The last shoot has none, and since it is cropped from the same pictures, it is no test of accuracy.
"""

import random
import sys
from datetime import datetime, timedelta
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from PIL import ExifTags, Image

from tagwright.formats.xmp.editing import add_keywords

KEYWORDS = {
    "chelsea.png": ["Animals|Cat", "Places|Home", "close-up"],
    "coffee.png": ["Food|Coffee", "Places|Home", "still life"],
    "rocket.jpg": ["Space|Rocket", "launch pad", "dusk"],
    "hubble_deep_field.jpg": ["Space|Galaxies", "night sky"],
    "brick.png": ["Textures|Brick", "black and white"],
    "grass.png": ["Textures|Grass", "black and white"],
    "gravel.png": ["Textures|Gravel", "black and white"],
}
KEYWORDED_SHOOTS = {
    "2024-02-10 At home": ["chelsea.png", "coffee.png"],
    "2024-03-16 Space museum": ["rocket.jpg", "hubble_deep_field.jpg"],
    "2024-04-06 Textures": ["brick.png", "grass.png", "gravel.png"],
    "2024-05-12 Sunday": ["coffee.png", "chelsea.png", "grass.png"],
    "2024-06-22 Science fair": ["hubble_deep_field.jpg", "rocket.jpg", "brick.png"],
}
NEW_SHOOT = "2024-07-20 New"


def make_shoot(folder: Path, pictures: list[str], each: int, keyworded: bool) -> None:
    folder.mkdir(parents=True)
    chance = random.Random(folder.name)
    start = datetime.fromisoformat(folder.name[:10]) + timedelta(hours=10)
    for number, name in enumerate((name for name in pictures for _ in range(each)), 1):
        whole = Image.open(str(files("skimage") / "data" / name)).convert("RGB")
        width = int(min(whole.width, whole.height * 1.5) * chance.uniform(0.65, 1))
        height = width * 2 // 3
        left, top = chance.randint(0, whole.width - width), chance.randint(0, whole.height - height)
        exif = Image.Exif()
        taken = f"{start + timedelta(minutes=7 * number):%Y:%m:%d %H:%M:%S}"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
        path = folder / f"IMG_{start:%m}{number:02}.jpg"
        whole.crop((left, top, left + width, top + height)).save(path, quality=90, exif=exif.tobytes())
        if keyworded:
            Path(f"{path}.xmp").write_bytes(add_keywords(None, KEYWORDS[name]).data)


def make_library(root: Path) -> None:
    for shoot, pictures in KEYWORDED_SHOOTS.items():
        make_shoot(root / shoot, pictures, each=2, keyworded=True)
    make_shoot(root / NEW_SHOOT, list(KEYWORDS), each=1, keyworded=False)


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Name a folder that does not exist yet: python examples/sample_library.py FOLDER")
    if not find_spec("skimage"):
        sys.exit("The pictures come with scikit-image. First run: pip install scikit-image")
    make_library(Path(sys.argv[1]))
    print(f"Now try: tagwright suggest {sys.argv[1]}")
