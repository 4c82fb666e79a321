"""The widgets' colours and icons, from the same Theme that the Scenes use."""

import tomllib
from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

from explorer.files import RESOURCES
from explorer.scene.palette import Theme, hex_code, mixed

FONT_PIXELS = 12
_Role = QPalette.ColorRole


def widget_palette(theme: Theme) -> QPalette:
    """Qt's own dark scheme does nothing on some platforms, so both schemes are spelt out."""
    palette = QPalette(QColor.fromRgba(theme.panel))
    for colour, roles in (
        (theme.panel, (_Role.Window, _Role.Button, _Role.AlternateBase, _Role.ToolTipBase)),
        (theme.background, (_Role.Base, _Role.HighlightedText)),
        (theme.ink, (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText)),
        (theme.accent, (_Role.Highlight, _Role.Link, _Role.Accent)),
        (theme.muted, (_Role.PlaceholderText,)),
    ):
        for role in roles:
            palette.setColor(role, QColor.fromRgba(colour))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor.fromRgba(int(mixed(theme.ink, theme.panel, 0.58))))
    return palette


def style_sheet(theme: Theme, zoom: float) -> str:
    paper, panel, ink, muted, rule, accent, good, bad = (
        hex_code(getattr(theme, name))
        for name in ("background", "panel", "ink", "muted", "rule", "accent", "good", "bad")
    )
    tint, alarm = (hex_code(int(mixed(theme.background, colour, 0.15))) for colour in (theme.accent, theme.bad))
    return f"""
        QWidget {{ font-size: {round(FONT_PIXELS * zoom)}px }}
        QLabel[role="heading"] {{ font-weight: bold }}
        QLabel[role="heading"], QLabel[role="muted"] {{ color: {muted} }}
        QLabel[role="good"] {{ color: {good}; font-weight: bold }}
        QLabel[role="bad"] {{ color: {bad} }}
        QLabel[role="collide"] {{ color: {bad}; font-weight: bold }}
        QWidget[role="paper"] {{ background: {paper} }}
        QFrame[role="notice"] {{ background: {tint}; border-bottom: 1px solid {rule} }}
        QFrame[role="error"] {{ background: {alarm}; border-bottom: 1px solid {rule} }}
        QPushButton[role="primary"] {{
            background: {accent}; color: {paper}; border: 1px solid {accent}; border-radius: 3px; padding: 4px 10px
        }}
        QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus {{ border-color: {ink} }}
        QPushButton[role="primary"]:disabled {{ background: {rule}; border-color: {rule}; color: {muted} }}
        QToolButton[role="swatch"] {{ border: 1px solid {rule}; border-radius: 10px }}
        QToolButton[role="swatch"]:checked {{ border: 2px solid {ink} }}
        QCheckBox::indicator:unchecked, QListView::indicator:unchecked {{
            border: 1px solid {muted}; background: {paper}; width: 12px; height: 12px
        }}
        QToolBar {{ border: 0; border-bottom: 1px solid {rule}; spacing: 4px; padding: 2px 4px }}
        QToolBar QToolButton:checked {{ background: {tint}; border: 1px solid {accent}; border-radius: 4px }}
        QTabWidget::pane {{ border: 0; border-top: 1px solid {rule} }}
        QTabBar::tab {{ background: none; color: {muted}; padding: 5px 10px; border-bottom: 2px solid transparent }}
        QTabBar::tab:hover {{ color: {ink} }}
        QTabBar::tab:selected {{ color: {ink}; border-bottom-color: {accent} }}
        QTabBar::tab:focus {{ background: {tint} }}
        QSplitter::handle {{ background: {rule} }}
        QStatusBar {{ border-top: 1px solid {rule} }}
        QStatusBar::item {{ border: 0 }}
        QToolTip {{ background: {panel}; color: {ink}; border: 1px solid {rule} }}
    """


@cache
def _outlines() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "icons.toml").read_text(encoding="utf-8"))


@cache
def icon(name: str, theme: Theme) -> QIcon:
    ink = hex_code(theme.ink)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><g fill="none" stroke="{ink}" stroke-width="1.7" '
        f'stroke-linecap="round" stroke-linejoin="round">{_outlines()[name].replace("INK", ink)}</g></svg>'
    )
    picture = QPixmap(*(256, 256) if name == "app" else (48, 48))
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(svg.encode())).render(painter)
    return QIcon(picture)
