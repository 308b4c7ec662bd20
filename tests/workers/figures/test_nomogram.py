import numpy as np
import pytest

from outlive_workers.figures.layout.page import lay_out
from outlive_workers.figures.nomogram import Effect, nomogram
from outlive_workers.figures.style import FigureStyle


def test_every_level_is_named_on_a_short_scale():
    """Only two names fit on one line, and the other levels used to be left out."""
    grades = ["Well differentiated", "Intermediate", "Poorly differentiated", "Anaplastic", "Not graded"]
    age = Effect("age", np.array([0.02]), None, (30, 80))
    grade = Effect("grade", np.array([0.02, 0.05, 0.1, 0.04]), grades, None)
    figure, _ = nomogram([grade, age], 1.7, {"Survival": -2.0}, risk=False)
    drawn = {label.text: label for label in lay_out(figure, FigureStyle()).panels[0].labels}
    assert [drawn[name].x.at for name in grades] == pytest.approx([0, 2, 5, 10, 4])
    assert [text for text, label in drawn.items() if label.bold] == ["Points", "Total points"]
