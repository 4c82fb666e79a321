"""Remakes the manual's pictures from the real window. Run it in the checkout: python -m docs.make_pictures"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageQt

from explorer.library import all_examples
from explorer.workspace.loading import example_drawings
from tests.benchmarks.app import open_window, wait_until

DOCS = Path(__file__).parent
FRAMES_PER_LAYER = 44
FRAME_MILLISECONDS, REST_MILLISECONDS = 90, 2200
ANIMATION_SIZE = (1024, 576)


def picture_of(window) -> Image.Image:
    wait_until(lambda: window.up_to_date)
    return ImageQt.fromqimage(window.grab().toImage()).convert("RGB")


def save_animation(frames: list[Image.Image], durations: list[int]) -> None:
    frames = [frame.resize(ANIMATION_SIZE, Image.Resampling.LANCZOS) for frame in frames]
    # One palette for all frames, so that the GIF stores only what moves.
    palette = Image.fromarray(np.vstack(frames[::11])).quantize(method=Image.Quantize.FASTOCTREE)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(DOCS / "window.gif", save_all=True, append_images=others, duration=durations, loop=0)


def main() -> None:
    with open_window() as window:
        example = all_examples()["five-nodes"]
        window.session.open_example(example, example_drawings(example))
        frames = [picture_of(window)]
        frames[0].save(DOCS / "window.png")
        for phase in np.linspace(0, 1, FRAMES_PER_LAYER + 1)[1:].tolist():
            window.session.set_layer(2, phase)
            frames.append(picture_of(window))
        save_animation(frames, [REST_MILLISECONDS, *[FRAME_MILLISECONDS] * (FRAMES_PER_LAYER - 1), REST_MILLISECONDS])


if __name__ == "__main__":
    main()
