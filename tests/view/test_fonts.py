import copy

import matplotlib
import pandas as pd
import pytest
from matplotlib import font_manager

from hornbeam import HornbeamError, ID3Classifier, charts
from hornbeam.view import fonts
from hornbeam.view.picture.canvas import as_chart
from tests.view.drawn import texts

needs_cjk = pytest.mark.skipif(
    len(fonts.families("色")) == len(fonts.families()), reason="no CJK font"
)


def melons():
    X = pd.DataFrame({"色泽": ["青绿", "乌黑", "青绿", "乌黑"]})
    return ID3Classifier().fit(X, ["是", "否", "是", "否"])


@pytest.fixture
def bundled_fonts_only(monkeypatch):
    listed = font_manager.fontManager.ttflist
    own = [copy.copy(at) for at in listed if at.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)


@needs_cjk
@pytest.mark.filterwarnings("error")
def test_chinese_is_drawn_with_an_installed_font():
    chart = as_chart(melons().plot(lang="zh")._drawing)
    chart.draw_without_rendering()  # warns of any glyph that it lacks
    assert "色泽？" in [text.get_text() for text in chart.axes[0].texts]


@needs_cjk
def test_a_font_installed_after_matplotlib_listed_them_is_found(bundled_fonts_only):
    assert fonts.families("色") == [fonts.BUNDLED]
    fonts.require_glyphs("色")
    assert len(fonts.families("色")) > len(fonts.families())


def test_without_a_font_png_and_pdf_say_what_to_install(bundled_fonts_only, monkeypatch, tmp_path):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    for name in ("tree.png", "tree.pdf"):
        with pytest.raises(HornbeamError, match="fonts-noto-cjk"):
            melons().plot(tmp_path / name)
        with pytest.raises(HornbeamError, match="fonts-noto-cjk"):
            charts.importances(melons(), path=tmp_path / name)
    assert not list(tmp_path.iterdir())
    assert "色泽?" in texts(melons().plot().svg)
    assert "色泽" in texts(charts.importances(melons())._repr_svg_())
