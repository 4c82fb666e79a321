import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter

from explorer.render.painting import overlay_image, paint_frame
from explorer.scene.items import Marks
from explorer.scene.palette import HUES, faded


@pytest.mark.parametrize("opacity", [1, 0.45])
def test_stamped_dots_look_like_painted_ones(qapp, opacity):
    # In the middles of pixels, and past every side of the picture.
    centres = -18.75 + 9 * np.indices((26, 26)).reshape(2, -1).T
    centres[0] = 1e12, -1e12
    dots = Marks(centres, 2.5, faded(HUES[np.arange(len(centres)) % len(HUES)], opacity))
    painted, stamped = overlay_image([dots], 180, 190, 2), overlay_image([], 180, 190, 2)
    with QPainter(stamped) as painter:
        paint_frame(painter, [dots], QSize(180, 190), 2)
    first, second = (np.frombuffer(image.constBits(), np.uint8).astype(int) for image in (painted, stamped))
    assert first.any() and np.abs(first - second).max() <= 32
