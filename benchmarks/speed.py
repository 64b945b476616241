"""The photographer's speed figures and their baselines in one run: benchmarks.index, then benchmarks.library.

python -m benchmarks.speed WORK --rivals RIVALS/bin/python
"""

import argparse
import subprocess
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", help="a scratch folder with 1 GB free; TMPDIR needs 3 GB")
    parser.add_argument("--rivals", required=True, help="see benchmarks/index.py")
    options = parser.parse_args()
    for part in (["benchmarks.index", "--rivals", options.rivals], ["benchmarks.library", options.work]):
        subprocess.run([sys.executable, "-m", *part], check=True)


if __name__ == "__main__":
    main()
