"""The one scale of type and spacing, and the widgets' colours and icons, from the Theme that Scenes use too."""

import tomllib
from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

from explorer.files import RESOURCES
from explorer.scene.palette import Theme, hex_code, mixed

#: Sizes of type, in pixels.
SMALL = 11
BODY = 13
HEADING = 15
DISPLAY = 26
#: Between neighbours.
GAP = 8
#: Around a group.
MARGIN = 12
#: Of a card's corners.
RADIUS = 9
_DEFAULT_BUTTON_LAST = 3  # QDialogButtonBox.GnomeLayout, which is the order in our own dialogs too
_Role = QPalette.ColorRole


def widget_palette(theme: Theme) -> QPalette:
    """Qt's own dark scheme does nothing on some platforms, so both schemes are spelt out."""
    palette = QPalette(QColor.fromRgba(theme.panel))
    for colour, roles in (
        (theme.panel, (_Role.Button, _Role.AlternateBase, _Role.ToolTipBase)),
        (theme.background, (_Role.Window, _Role.Base, _Role.HighlightedText)),
        (theme.ink, (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText)),
        (theme.accent, (_Role.Highlight, _Role.Link, _Role.Accent)),
        (theme.muted, (_Role.PlaceholderText,)),
        (theme.rule, (_Role.Mid,)),
    ):
        for role in roles:
            palette.setColor(role, QColor.fromRgba(colour))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor.fromRgba(int(mixed(theme.ink, theme.panel, 0.58))))
    return palette


def type_sizes(zoom: float) -> str:
    """A style sheet."""
    small, body, heading, display = (round(size * zoom) for size in (SMALL, BODY, HEADING, DISPLAY))
    return f"""
        QWidget {{ font-size: {body}px }}
        QLabel[role="small"] {{ font-size: {small}px }}
        QLabel[role="title"] {{ font-size: {heading}px }}
        QLabel[role="display"] {{ font-size: {display}px }}
    """


def style_sheet(theme: Theme, zoom: float) -> str:
    def tinted(colour: int, share: float) -> str:
        return hex_code(int(mixed(theme.background, colour, share)))

    def picture(name: str) -> str:
        return f'url("{(RESOURCES / "controls" / name).as_posix()}.svg")'

    paper = hex_code(theme.background)
    panel = hex_code(theme.panel)
    rule = hex_code(theme.rule)
    ink = hex_code(theme.ink)
    muted = hex_code(theme.muted)
    accent = hex_code(theme.accent)
    good = hex_code(theme.good)
    bad = hex_code(theme.bad)
    tint = tinted(theme.accent, 0.15)
    hover = tinted(theme.ink, 0.08)
    faint = tinted(theme.ink, 0.42)
    notice_fill = tinted(theme.accent, 0.08)
    notice_edge = tinted(theme.accent, 0.3)
    return f"""
        {type_sizes(zoom)}
        QLabel[role="display"], QLabel[role="title"] {{ font-weight: bold }}
        QLabel[role="heading"] {{ font-weight: bold }}
        QLabel[role="muted"] {{ color: {muted} }}
        QLabel[role="small"] {{ color: {muted} }}
        QLabel[role="caption"] {{ color: {muted}; background: {paper}; border-radius: 6px; padding: 2px }}
        QLabel[role="narration"] {{ background: {paper}; border-radius: 6px; padding: 2px }}
        QLabel[role="sample"] {{ background: {paper}; border: 1px solid {rule}; border-radius: 6px; padding: 8px 14px }}
        QLabel[role="preview"] {{ background: {hover}; border-radius: 6px }}
        QLabel[role="good"] {{ color: {good}; font-weight: bold }}
        QLabel[role="bad"] {{ color: {bad} }}
        QLabel[role="collide"] {{ color: {bad}; font-weight: bold }}

        QWidget[role="paper"] {{ background: {paper} }}
        QWidget[role="panel"] {{ background: {panel} }}
        QFrame[role="rule"] {{ background: {rule} }}
        QFrame[role="bar"] {{ background: {panel}; border-bottom: 1px solid {rule} }}
        QFrame[role="popup"] {{ background: {paper}; border: 1px solid {faint} }}
        QFrame[role="tabs"] {{ border-bottom: 1px solid {rule} }}
        QFrame[role="side"] {{ background: {panel}; border-right: 1px solid {rule} }}
        QFrame[role="banner"] {{ background: {tint}; border-bottom: 1px solid {rule} }}
        QFrame[role="error"] {{ background: {tinted(theme.bad, 0.15)}; border-bottom: 1px solid {rule} }}
        QFrame[role="card"] {{ background: {paper}; border: 1px solid {rule}; border-radius: {RADIUS}px }}
        .QFrame[role="empty"] {{ background: {panel}; border-radius: {RADIUS}px }}
        .QFrame[role="notice"], .QFrame[role="collide"], .QFrame[role="differ"] {{ border-radius: {RADIUS}px }}
        .QFrame[role="notice"] {{ background: {notice_fill}; border: 1px solid {notice_edge} }}
        .QFrame[role="collide"] {{ background: {tinted(theme.bad, 0.08)}; border: 1px solid {tinted(theme.bad, 0.3)} }}
        .QFrame[role="differ"] {{ background: {tinted(theme.good, 0.08)}; border: 1px solid {tinted(theme.good, 0.3)} }}
        QScrollArea, QScrollArea > .QWidget {{ background: transparent }}

        QPushButton, QComboBox, QAbstractSpinBox, QLineEdit, QToolButton[role="framed"] {{
            background: {paper}; border: 1px solid {rule}; border-radius: 6px; padding: 5px 8px
        }}
        QPushButton {{ padding: 5px 12px }}
        QPushButton:hover, QComboBox:hover, QToolButton[role="framed"]:hover {{ border-color: {faint} }}
        QPushButton:focus, QComboBox:focus, QAbstractSpinBox:focus, QLineEdit:focus {{ border-color: {accent} }}
        QPushButton:pressed {{ background: {hover} }}
        QPushButton:disabled, QComboBox:disabled, QAbstractSpinBox:disabled {{ color: {faint} }}
        QPushButton[role="primary"], QDialogButtonBox QPushButton:default {{
            background: {accent}; color: {paper}; border-color: {accent}
        }}
        QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus {{ border-color: {ink} }}
        QPushButton[role="primary"]:disabled, QDialogButtonBox QPushButton:disabled {{
            background: {rule}; border-color: {rule}; color: {muted}
        }}
        QPushButton[role="tile"], QPushButton[role="first tile"] {{ border-radius: {RADIUS}px; padding: 0 }}
        QPushButton[role="tile"]:hover {{ border-color: {accent} }}
        QPushButton[role="first tile"] {{ background: {accent}; border-color: {accent} }}
        QPushButton[role="first tile"]:hover, QPushButton[role="first tile"]:focus {{ border-color: {ink} }}
        QPushButton[role="first tile"] QLabel {{ color: {paper} }}
        QPushButton[role="menu"], QPushButton[role="model"] {{
            padding: 5px 26px 5px 10px; text-align: left; background-image: {picture("down-beside")};
            background-position: right; background-repeat: no-repeat; background-origin: border
        }}
        QPushButton[role="model"] {{ font-weight: bold; min-width: 90px }}
        QPushButton::menu-indicator {{ image: none }}
        QPushButton[role="link"] {{ background: none; border: 0; color: {accent}; padding: 3px 6px }}
        QPushButton[role="link"]:hover, QPushButton[role="link"]:focus {{ background: {tint} }}
        QPushButton[role="entry"] {{ border: 0; padding: 4px 8px; text-align: left }}
        QPushButton[role="entry"]:checked {{ color: {accent} }}
        QPushButton[role="entry"]:focus {{ background: {tint}; outline: 0 }}
        QComboBox {{ padding-right: 2px; combobox-popup: 0 }}
        QComboBox::drop-down {{ border: 0; width: 22px }}
        QComboBox::down-arrow {{ image: {picture("down")}; width: 11px }}
        QComboBox QLineEdit, QAbstractSpinBox QLineEdit {{ border: 0; padding: 0 }}
        QComboBox QAbstractItemView {{ border: 1px solid {rule}; outline: 0 }}
        QComboBox QAbstractItemView::item {{ padding: 4px 6px }}
        QComboBox QAbstractItemView::item:selected {{ background: {tint}; color: {ink} }}
        QAbstractSpinBox {{ padding: 4px 2px 4px 6px }}
        QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: 0; width: 18px }}
        QAbstractSpinBox::up-arrow {{ image: {picture("up")}; width: 9px }}
        QAbstractSpinBox::down-arrow {{ image: {picture("down")}; width: 9px }}
        QCheckBox::indicator, QListView::indicator {{
            border: 1px solid {faint}; border-radius: 3px; background: {paper}; width: 13px; height: 13px
        }}
        QCheckBox::indicator:checked, QListView::indicator:checked {{
            background: {accent}; border-color: {accent}; image: {picture("tick")}
        }}
        QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 3px }}
        QToolButton:hover, QToolButton:focus {{ background: {hover} }}
        QToolButton:checked {{ background: {tint} }}
        QToolButton::menu-indicator {{ image: none }}
        QToolButton[role="framed"] {{ padding: 3px 4px }}
        QToolButton[role="framed"]:checked {{ background: {tint}; border-color: {accent} }}
        QToolButton[role="swatch"] {{ border: 1px solid {rule}; border-radius: 12px; padding: 0 }}
        QToolButton[role="swatch"]:checked {{ border: 2px solid {ink} }}

        QTabBar::tab, QPushButton[role="tab"] {{
            background: none; color: {muted}; border: 0; border-radius: 0; border-bottom: 2px solid transparent
        }}
        QTabBar::tab {{ padding: {round(14 * zoom)}px 10px {round(13 * zoom)}px }}
        QPushButton[role="tab"] {{ padding: 7px 6px }}
        QTabBar::tab:hover, QPushButton[role="tab"]:hover {{ color: {ink} }}
        QTabBar::tab:selected, QPushButton[role="tab"]:checked {{ color: {ink}; border-bottom-color: {accent} }}
        QTabBar::tab:disabled {{ color: {faint} }}
        QPushButton[role="tab"]:focus:!checked {{ color: {ink}; border-bottom-color: {rule} }}
        QTabBar::tab:focus, QPushButton[role="tab"]:focus:checked {{ background: {tint} }}

        QScrollBar {{ background: transparent; width: 10px; height: 10px }}
        QScrollBar::handle {{ background: {tinted(theme.ink, 0.3)}; border-radius: 3px; margin: 2px }}
        QScrollBar::handle:vertical {{ min-height: 28px }}
        QScrollBar::handle:horizontal {{ min-width: 28px }}
        QScrollBar::handle:hover {{ background: {muted} }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0 }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none }}
        QProgressBar {{ background: {rule}; border: 0; border-radius: 2px }}
        QProgressBar::chunk {{ background: {accent}; border-radius: 2px }}
        QSlider::groove {{ background: {rule}; height: 4px; border-radius: 2px }}
        QSlider::sub-page {{ background: {accent}; border-radius: 2px }}
        QSlider::handle {{ background: {accent}; width: 14px; margin: -5px 0; border-radius: 7px }}
        QListWidget {{ background: transparent; outline: 0 }}
        QListWidget::item {{ padding: 5px; border-radius: 4px }}
        QListWidget::item:selected {{ background: {tint}; color: {ink} }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; button-layout: {_DEFAULT_BUTTON_LAST} }}
        QTableWidget, QTreeWidget {{ border: 1px solid {rule}; gridline-color: {rule} }}
        QTableCornerButton::section {{ background: {paper}; border: 0 }}
        QSplitter::handle {{ background: {rule} }}
        QHeaderView::section {{
            background: {paper}; color: {muted}; border: 0; border-bottom: 1px solid {rule}; padding: 4px
        }}
        QMenu {{ background: {paper}; border: 1px solid {rule}; padding: 4px }}
        QMenu::item {{ padding: 4px 20px 4px 12px; border-radius: 4px }}
        QMenu::item:selected {{ background: {tint}; color: {ink} }}
        QMenu::item:disabled {{ color: {faint} }}
        QMenu::separator {{ background: {rule}; height: 1px; margin: 4px }}
        QToolTip {{ background: {panel}; color: {ink}; border: 1px solid {rule}; padding: 4px }}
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
    side = 256 if name == "app" else 48
    picture = QPixmap(side, side)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(svg.encode())).render(painter)
    return QIcon(picture)
