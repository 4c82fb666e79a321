import numpy as np
from PySide6.QtGui import QPainter

from explorer.render.painting import overlay_image, paint_frame
from explorer.scene.items import Marks
from explorer.scene.palette import HUES


def test_stamped_dots_look_like_painted_ones(qapp):
    centres = 8.0 + 9 * np.indices((20, 20)).reshape(2, -1).T
    dots = Marks(centres, 2.5, HUES[np.arange(400) % len(HUES)])
    painted, stamped = overlay_image([dots], 200, 200, 2), overlay_image([], 200, 200, 2)
    with QPainter(stamped) as painter:
        paint_frame(painter, [dots], 2)
    first, second = (np.frombuffer(image.constBits(), np.uint8).astype(int) for image in (painted, stamped))
    assert first.any() and np.abs(first - second).max() <= 2
