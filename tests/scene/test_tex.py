from pathlib import Path

import explorer
from explorer.files import RESOURCES
from explorer.scene.tex import unprintable

#: The SVG writer puts it in place of what XML forbids.
REPLACEMENT_CHARACTER = "\ufffd"


def test_every_sign_that_a_figure_can_hold_has_its_latex():
    package = Path(explorer.__file__).parent
    sources = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in ("ui", "formats")]
    for path in [*sources, *RESOURCES.glob("examples.toml")]:
        assert unprintable(path.read_text(encoding="utf-8")) - {REPLACEMENT_CHARACTER} == set(), path.name
