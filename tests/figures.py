"""What a drawn figure shows."""

import io

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text


def drawn_texts(figure):
    """Each text that reaches the canvas, with its box in pixels."""
    found = []

    class Recorder(RendererAgg):
        def open_group(self, name, gid=None):
            if isinstance(gid, Text):
                found.append(gid)

    figure.draw_without_rendering()
    for text in figure.findobj(Text):
        text.set_gid(text)
    renderer = Recorder(*figure.bbox.size, figure.dpi)
    engine = figure.get_layout_engine()
    figure.set_layout_engine("none")
    figure.draw(renderer)
    figure.set_layout_engine(engine)
    return [(text, text.get_window_extent(renderer)) for text in found if text.get_text().strip()]


def words(figure):
    return [text.get_text() for text, _ in drawn_texts(figure)]


def label_faults(figure):
    """The texts that overlap another, or leave the figure."""
    texts, boxes = zip(*drawn_texts(figure), strict=True)
    low, high = np.array([box.min for box in boxes]), np.array([box.max for box in boxes])
    clipped = np.flatnonzero(((low < 0) | (high > figure.bbox.size)).any(axis=1))
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    pairs = np.argwhere(np.triu((shared > 0).all(axis=2), 1))
    return [texts[k].get_text() for k in clipped] + [(texts[i].get_text(), texts[j].get_text()) for i, j in pairs]


def pixels(figure):
    image = io.BytesIO()
    figure.savefig(image, format="rgba", dpi=60)
    return image.getvalue()
